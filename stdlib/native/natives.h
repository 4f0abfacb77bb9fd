// The library's natives: the prototype of each, and the table that binds `extern` methods to them.
#pragma once

#include "vm/native.h"

#define NATIVE(name, key) void native_##name(NativeCall *call);
#include "stdlib/native/natives.def"
#undef NATIVE

// `name` is "System.Math.Sqrt" and `parameters` is "(double)" or "(ReadOnlySpan<char>, out int)"; spaces do not
// matter. A row that lists these parameters is preferred to one that lists none. Returns NULL if there is neither.
NativeFunction natives_find(const char *name, const char *parameters);
