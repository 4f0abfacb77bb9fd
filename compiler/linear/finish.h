// The last step before a back end, whether or not the method was optimised.
#pragma once

#include "compiler/linear/linear.h"

// Makes good the promises of `LinearMethod`, and computes its liveness. The blocks must be in order.
void linear_finish(LinearMethod *method);
