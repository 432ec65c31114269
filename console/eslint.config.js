import js from "@eslint/js";

export default [
  { ignores: ["web/lib/"] },
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the globals.
      "no-var": "error",
      "prefer-const": "error",
      "no-shadow": "error",
      eqeqeq: "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Values are text, never markup." })),
      ],
    },
  },
];
