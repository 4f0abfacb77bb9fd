// Members that the language writes for the programmer. Each is formatted as C#, parsed, and bound like any other.
// The text is read in a scope of the library's, so that no name in a script changes its meaning; it reaches the
// script's types through aliases, of which `Self` is always one.
#pragma once

#include "compiler/symbols/internal.h"

#define SYNTHESISED "System.Runtime.CompilerServices.Synthesised"

typedef struct {
    Symbols *symbols;
    TypeDefinition *owner;
    Scope *scope;
    TextBuffer text;
    Map placeholders; // An identifier in the text -> the name that it stands for.
} Template;

#define WRITE(template, ...) text_append((template)->symbols->arena, &(template)->text, __VA_ARGS__)

Template template_begin(TypeDefinition *owner);
void template_alias(Template *template, const char *name, Type *type);

// An identifier that stands for any name: a keyword too, or one such as "<Clone>$" that C# cannot spell.
Name template_spell(Template *template, Name name);

// Writes "T0 a, T1 b", and makes each `Tn` an alias.
void template_write_parameters(Template *template, const char *modifier, ParameterList parameters);

// The members are not yet among their owner's.
MemberList template_finish(Template *template);
