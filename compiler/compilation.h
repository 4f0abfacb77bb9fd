// A compilation holds a script and the library from text to checked trees. Code is made from it later, a
// method at a time, as the program runs.
#pragma once

#include "compiler/symbols/symbols.h"

typedef struct {
    Arena arena;
    NameTable names;
    SourceSet sources;
    Diagnostics diagnostics;
    Symbols *symbols;
    Map files;                 // The real paths of the files that have been read.
    UnitList units;            // The script's files: the first, then those that it includes.
    Declarations declarations; // Its types and its entry point.
    Map lasting_fields;        // In a session, the static fields that code may use after its entry has ended.
} Compilation;

Compilation *compilation_create(void);
void compilation_destroy(Compilation *compilation);

// Parses a script and the files that it includes, and checks all of it. Returns false if there are errors.
bool compilation_check(Compilation *compilation, const Source *script);

// Binds and checks every body of these types, leaving each in its method's `bound`.
void compilation_check_bodies(Compilation *compilation, Declarations declarations);

// As `compilation_check`, for the next entry of a session (see symbols/session.h). The diagnostics and declarations are
// then this entry's alone. One that has errors is withdrawn.
bool compilation_check_entry(Compilation *compilation, const Source *source, bool keeps_result);
