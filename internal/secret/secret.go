// Package secret keeps passwords out of what is shown and logged. It is not API.
package secret

import (
	"regexp"
	"slices"
)

// Mask stands in place of a secret.
const Mask = "********"

const names = `(?:password|passwd|secret|token|authorization|api_?key|tls_key|credentials)`

// header is an HTTP header that signs in, as a member of a JSON object.
const header = `"[\w-]*(?:key|token|secret|auth|password|cookie|signature)[\w-]*"\s*:\s*"((?:[^"\\]|\\.)*)"`

// gap is what may stand in SQL between a secret and its name.
const gap = `(?:\s|=>?|/\*.*?\*/|--.*\n)+`

var (
	secretName = regexp.MustCompile(`(?i)` + names + `$`)
	reference  = regexp.MustCompile(`^\$\{\w+\}$`)
	// Each of these has the secret in its first group that matched. A password that
	// should have been escaped may hold anything, so it runs to the last @.
	inValue = regexp.MustCompile(`(?is)://[^:/]*:(.*)@|^(?:nats|tls)://([^:/@]*)@|` + names + `\s*=\s*('(?:[^'\\]|\\.)*'|[^\s&]+)|` + header)
	inSQL   = regexp.MustCompile(`(?i)://[^:/\s']*:((?:[^'\n]|'')*)@|` +
		names + `"?` + gap + `(?:'((?:[^']|'')*)|e'((?:[^'\\]|''|\\.)*)|u&'((?:[^']|'')*)|\$\w*\$((?s).*?)(?:\$\w*\$|$))|` + names + `=([^\s&']+)|` + header)
	// A role's password may be quoted wrongly or not at all, so it runs to the statement's end.
	ofRole = regexp.MustCompile(`(?is)\b(?:create|alter)\s+(?:role|user|group)\b[^;]*?\b(?:password|identified\s+by)\b\s*((?:'[^']*'|[^;])*)`)
)

// spans returns where text has secrets. A ${NAME} is none.
func spans(pattern *regexp.Regexp, text string) (found [][2]int) {
	for _, m := range pattern.FindAllStringSubmatchIndex(text, -1) {
		for m = m[2:]; m[0] < 0; {
			m = m[2:]
		}
		if m[0] < m[1] && !reference.MatchString(text[m[0]:m[1]]) {
			found = append(found, [2]int{m[0], m[1]})
		}
	}
	return found
}

func optionSpans(name, value string) [][2]int {
	if secretName.MatchString(name) && value != "" && !reference.MatchString(value) {
		return [][2]int{{0, len(value)}}
	}
	return spans(inValue, value)
}

// Option returns an option's value as it may be shown.
func Option(name, value string) string {
	for _, s := range slices.Backward(optionSpans(name, value)) {
		value = value[:s[0]] + Mask + value[s[1]:]
	}
	return value
}

// Within returns the secrets that an option's value holds.
func Within(name, value string) (secrets []string) {
	for _, s := range optionSpans(name, value) {
		secrets = append(secrets, value[s[0]:s[1]])
	}
	return secrets
}

// SQL returns statements, which need not parse, with a star for each byte of a
// secret, so that positions in them still hold.
func SQL(text string) string {
	masked := []byte(text)
	for _, s := range slices.Concat(spans(inSQL, text), spans(ofRole, text)) {
		for i := s[0]; i < s[1]; i++ {
			if masked[i] != '\n' {
				masked[i] = '*'
			}
		}
	}
	return string(masked)
}
