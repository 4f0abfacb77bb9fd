#include "stdlib/native/natives.h"

static const struct {
    const char *key;
    NativeFunction function;
} natives[] = {
#define NATIVE(name, key) {key, native_##name},
#include "stdlib/native/natives.def"
#undef NATIVE
};

static bool equal_but_for_spaces(const char *left, const char *right) {
    for (;; left++, right++) {
        left += strspn(left, " ");
        right += strspn(right, " ");
        if (*left != *right) return false;
        if (!*left) return true;
    }
}

NativeFunction natives_find(const char *name, const char *parameters) {
    size_t length = strlen(name);
    NativeFunction any_overload = NULL;
    for (int i = 0; i < COUNT_OF(natives); i++) {
        if (strncmp(natives[i].key, name, length) != 0) continue;
        const char *listed = natives[i].key + length;
        if (!*listed) any_overload = natives[i].function;
        if (*listed == '(' && equal_but_for_spaces(listed, parameters)) return natives[i].function;
    }
    return any_overload;
}
