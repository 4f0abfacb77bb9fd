// C# defines a query expression by rewriting it, before any name is resolved, into calls that take lambdas.
//
//     from a in xs let b = f(a) select a + b      xs.Select(a => new { a, b = f(a) }).Select(* => a + b)
//
// `*` is a transparent identifier: a parameter whose members are in scope by their own names. Where one is a
// member of another, so are its members. The binder knows them by their prefix.
#pragma once

#include "compiler/symbols/symbols.h"

#define TRANSPARENT_PREFIX "<>h__TransparentIdentifier"

// The lambdas' parameters, which are the range variables, are marked READONLY.
const Syntax *query_translate(Symbols *symbols, const Syntax *query);
