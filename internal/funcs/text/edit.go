package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

func registerEditing(r *funcs.Registry) {
	r.Func("lower", funcs.Args{text}, text, mapping(unicode.ToLower))
	r.Func("upper", funcs.Args{text}, text, mapping(unicode.ToUpper))
	r.Func("initcap", funcs.Args{text}, text, funcs.Append1(initcap).Safe())
	r.Func("reverse", funcs.Args{text}, text, funcs.Append1(reverse).Safe())
	r.Func("repeat", funcs.Args{text, integer}, text, funcs.Append2(repeat))
	r.Func("replace", funcs.Args{text, text, text}, text, funcs.Append3(replace))
	r.Func("translate", funcs.Args{text, text, text}, text, funcs.Append3(translate))
	space := types.TextValue(" ")
	r.Func("lpad", funcs.Args{text, integer, text}, text, padding(true)).Defaults(space)
	r.Func("rpad", funcs.Args{text, integer, text}, text, padding(false)).Defaults(space)
}

func mapping(change func(rune) rune) funcs.Impl {
	var ascii [utf8.RuneSelf]byte
	for i := range ascii {
		ascii[i] = byte(change(rune(i)))
	}
	return funcs.Append1(func(_ *funcs.Call, dst []byte, s string) ([]byte, error) {
		for _, c := range s {
			if c < utf8.RuneSelf {
				dst = append(dst, ascii[c])
			} else {
				dst = utf8.AppendRune(dst, change(c))
			}
		}
		return dst, nil
	}).Safe()
}

func initcap(_ *funcs.Call, dst []byte, s string) ([]byte, error) {
	inWord := false
	for _, c := range s {
		if inWord {
			dst = utf8.AppendRune(dst, unicode.ToLower(c))
		} else {
			dst = utf8.AppendRune(dst, unicode.ToUpper(c))
		}
		inWord = unicode.IsLetter(c) || unicode.IsDigit(c)
	}
	return dst, nil
}

func reverse(_ *funcs.Call, dst []byte, s string) ([]byte, error) {
	for s != "" {
		_, size := utf8.DecodeLastRuneInString(s)
		dst, s = append(dst, s[len(s)-size:]...), s[:len(s)-size]
	}
	return dst, nil
}

func repeat(_ *funcs.Call, dst []byte, s string, n int64) ([]byte, error) {
	if err := checkSize(int64(len(s)) * n); err != nil {
		return nil, err
	}
	return appendRepeated(dst, s, n), nil
}

func appendRepeated(dst []byte, s string, n int64) []byte {
	if n <= 0 {
		return dst
	}
	start, size := len(dst), len(s)*int(n)
	dst = append(slices.Grow(dst, size), s...)
	for done := len(s); done < size; done = len(dst) - start {
		dst = append(dst, dst[start:start+min(done, size-done)]...)
	}
	return dst
}

func replace(_ *funcs.Call, dst []byte, s, from, to string) ([]byte, error) {
	if from == "" {
		return append(dst, s...), nil
	}
	if growth := int64(len(to) - len(from)); growth > 0 {
		if err := checkSize(int64(len(s)) + growth*int64(strings.Count(s, from))); err != nil {
			return nil, err
		}
	}
	for {
		before, after, found := strings.Cut(s, from)
		if dst = append(dst, before...); !found {
			return dst, nil
		}
		dst, s = append(dst, to...), after
	}
}

func translate(_ *funcs.Call, dst []byte, s, from, to string) ([]byte, error) {
	for _, c := range s {
		i := strings.IndexRune(from, c)
		if i < 0 {
			dst = utf8.AppendRune(dst, c)
			continue
		}
		_, rest := characters.cut(to, characters.length(from[:i]))
		dst = append(dst, left(rest, 1)...)
	}
	return dst, nil
}

func padding(onLeft bool) funcs.Impl {
	return funcs.Append3(func(_ *funcs.Call, dst []byte, s string, width int64, fill string) ([]byte, error) {
		s, _ = characters.cut(s, width)
		missing, step := width-characters.length(s), characters.length(fill)
		if missing <= 0 || step == 0 {
			return append(dst, s...), nil
		}
		last := left(fill, missing%step)
		if err := checkSize(int64(len(s)+len(last)) + missing/step*int64(len(fill))); err != nil {
			return nil, err
		}
		if onLeft {
			return append(append(appendRepeated(dst, fill, missing/step), last...), s...), nil
		}
		return append(appendRepeated(append(dst, s...), fill, missing/step), last...), nil
	})
}
