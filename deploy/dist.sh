#!/usr/bin/env bash
# Builds dist/freshet-VERSION-OS-ARCH.tar.gz, or .zip for Windows, for each OS/ARCH
# that it is given. An archive has the layout of a clone after "make build", so the
# manual's commands work in either.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty)}
rm -rf dist
mkdir dist

# Prints the licence and notice files of all that is linked into the program.
licences() {
  local module dir file
  # Go's licence is that of its x modules. Not every installation of Go has a copy.
  printf '== Go\n\n'
  cat "$(go list -m -f '{{.Dir}}' golang.org/x/text)/LICENSE"
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/freshet | sort -u |
    while read -r module dir; do
      for file in "$dir"/{LICEN[CS]E,Licen[cs]e,COPYING,NOTICE}*; do
        if [[ -f $file ]]; then
          printf '\n== %s\n\n' "$module"
          cat "$file"
        fi
      done
    done
  echo
  cat console/web/lib/LICENSES.txt
}

for platform in "$@"; do
  export GOOS=${platform%/*} GOARCH=${platform#*/} CGO_ENABLED=0
  name=freshet-$version-$GOOS-$GOARCH
  mkdir -p "dist/$name/bin"
  go build -trimpath -ldflags "-s -w -X main.release=$version" -o "dist/$name/bin/" ./cmd/freshet
  git ls-files -z README.md CONTRIBUTING.md LICENSE docs examples deploy/freshet.service | tar -cf - --null -T - | tar -xf - -C "dist/$name"
  licences > "dist/$name/THIRD-PARTY-LICENSES.txt"
  if [[ $GOOS == windows ]]; then
    (cd dist && zip -qr "$name.zip" "$name")
  else
    tar -czf "dist/$name.tar.gz" -C dist "$name"
  fi
  rm -r "dist/$name"
done

cd dist
if command -v sha256sum > /dev/null; then sha256sum freshet-*; else shasum -a 256 freshet-*; fi > SHA256SUMS
cat SHA256SUMS
