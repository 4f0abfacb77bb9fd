// Syntax as bytes, which are several times quicker to turn back into a tree than text is. The build packs the library.
//
// Every number is a varint. A node is its kind plus one (zero for NULL), a mask of the fields that it has, its span,
// those fields, and then its literal or its children. Positions count from the start of the source's text.
#pragma once

#include "grammar/syntax.h"

typedef VECTOR(uint8_t) PackedBytes;

// Appends the tree. If it is a method, a constructor or an operator, its body will come back still PACKED, since most
// overloads that are looked at are never called.
void syntax_pack(Arena *arena, const Source *source, const Syntax *node, PackedBytes *bytes);

// The bytes must be what `syntax_pack` made of the same text.
const Syntax *syntax_unpack(NameTable *names, const Source *source, const uint8_t *bytes);
