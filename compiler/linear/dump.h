// The linear form as text, for `--dump=linear`.
#pragma once

#include "compiler/linear/linear.h"
#include "compiler/loading/loader.h"

#include <stdio.h>

void linear_dump(Loader *loader, const LinearMethod *method, FILE *stream);
