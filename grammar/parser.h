// Turns source text into syntax: the lexer makes an array of tokens, the classifier retags the ambiguous
// ones, and Bison's parser builds the tree.
#pragma once

#include "base/diagnostics.h"
#include "grammar/syntax.h"

typedef enum {
    PARSE_UNIT,    // A file: a UNIT.
    PARSE_ENTRY,   // A REPL entry: a UNIT with usings, types and statements in any order, whose last `;` is optional.
    PARSE_MEMBERS, // What stands between a class's braces: a list.
} ParseGoal;

typedef struct {
    Arena *arena;
    NameTable *names;
    Diagnostics *diagnostics;
    bool ended_early; // Set when the first error is that the text ran out, so a REPL should ask for more.
} Parser;

// Returns NULL if it reported an error.
const Syntax *parser_parse(Parser *parser, ParseGoal goal, const Source *source);
