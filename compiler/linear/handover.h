// Most loops end too soon to be worth optimising, and a running frame is never replaced. So code that has not been
// optimised counts the rounds of its loops, and if they go on, it hands over to a continuation: the same method,
// optimised, which starts at the top of that loop and takes the live registers for its parameters.
//
//     top:  if (++rounds > limit) return continuation(i, sum, list);
//           ...
//           goto top;
//
// The call lies outside every region, since the continuation has the handlers too, and traces leave out its frame.
// Both sides find the parameters by building the method, which numbers its blocks and registers the same each time.
#pragma once

#include "compiler/linear/linear.h"
#include "compiler/loading/loader.h"

// Both take a method as it was built, and leave its blocks in order.

// Fails, changing nothing, if some loop has state that cannot be passed on, such as a `ref` to a local.
bool handover_insert(Loader *loader, LinearMethod *method);

// Turns the method into the continuation that starts at the block with this index.
void handover_start_at(LinearMethod *method, int header);
