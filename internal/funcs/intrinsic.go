package funcs

// intrinsics is filled while packages are initialized, and then only read.
var intrinsics = map[string]*Func{}

// Intrinsic lets a stored plan name a function that SQL cannot call, and returns
// it. It is for the initializers of package-level variables.
func Intrinsic(f *Func) *Func {
	if intrinsics[f.Name] != nil {
		panic("two intrinsic functions are named " + f.Name)
	}
	intrinsics[f.Name] = f
	return f
}

// FindIntrinsic returns the intrinsic function that has a name, or nil.
func FindIntrinsic(name string) *Func { return intrinsics[name] }
