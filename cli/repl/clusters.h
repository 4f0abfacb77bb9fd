// libedit takes each character to fill at least one cell, so it loses its place in text with combining marks, variation
// selectors or joined emoji. It is therefore given one stand-in of the right width for each such cluster, which makes
// the cluster move and delete as a whole, and the stand-ins are spelt out again in whatever it returns or draws.
#pragma once

#include "base/name.h"
#include "base/vector.h"

#include <wchar.h>

typedef VECTOR(Name) ClusterList;

typedef struct {
    NameTable *names;
    ClusterList by_width[2]; // What the narrow and the wide stand-ins are for.
} Clusters;

// Whether `next` is part of the cluster that `previous`, which may be a stand-in, has begun.
bool clusters_extends(const Clusters *clusters, wchar_t previous, wchar_t next);

// The stand-in for the two together. Returns `previous` if all are in use.
wchar_t clusters_join(Clusters *clusters, wchar_t previous, wchar_t next);

// The character itself, unless it could be mistaken for a stand-in.
wchar_t clusters_admit(Clusters *clusters, wchar_t character);

// Between real text and libedit's, both in UTF-8.
char *clusters_fold(Clusters *clusters, Arena *arena, const char *text);
char *clusters_unfold(const Clusters *clusters, Arena *arena, const char *text);
