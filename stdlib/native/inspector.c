// The natives of CsLite.Heap.
#include "stdlib/native/natives.h"
#include "vm/inspect/inspect.h"

void native_inspector_address_of(NativeCall *call) { call->result->pointer = call->arguments[0].object; }
void native_inspector_measure(NativeCall *call) { call->result->u64 = gc_size_of(call->arguments[0].pointer); }

void native_inspector_find_path(NativeCall *call) {
    Arena arena = {0};
    const char *path = inspect_path_to_root(call->vm, &arena, call->arguments[0].pointer);
    call->result->string = path ? native_string_from_utf8(call, path, strlen(path)) : NULL;
    arena_free(&arena);
}

void native_inspector_run(NativeCall *call) {
    Arena arena = {0};
    const String *command = call->arguments[0].string;
    const void *address = call->arguments[1].pointer;
    char *line = string_to_utf8(command->characters, command->length), *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    InspectOutcome outcome =
        inspect_run(call->vm, &(InspectHost){0}, address ? arena_format(&arena, "%s %p", line, address) : line, stream);
    fclose(stream);
    *(bool *)call->arguments[2].pointer = outcome == INSPECT_WAIT_FINALIZERS;
    call->result->string = native_string_from_utf8(call, text, length);
    free(text);
    free(line);
    arena_free(&arena);
}
