// The branches of an If, made ready to stand in the graph round them.
#pragma once

#include "harness/importers/onnx_file.h"

namespace kcheck::importers {

// Gives the branch's own tensors names that no other has, and ends it with nodes that write the outputs of
// `choice`. What it reads from outside joins the inputs of `choice`.
void AdoptBranch(Graph branch, Node& choice);

}  // namespace kcheck::importers
