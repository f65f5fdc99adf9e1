#include "harness/importers/branches.h"

#include <set>

#include "core/error.h"

namespace kcheck::importers {
namespace {

// The branches of inner nodes have names of their own already, but for those that they share with this one.
void PrefixOwnNames(std::vector<Node>& nodes, const std::set<std::string>& own, const std::string& prefix) {
  for (Node& node : nodes) {
    for (std::vector<std::string>* names : {&node.inputs, &node.outputs}) {
      for (std::string& name : *names) name.insert(0, own.contains(name) ? prefix : "");
    }
    for (Graph& inner : node.branches) PrefixOwnNames(inner.nodes, own, prefix);
  }
}

}  // namespace

void AdoptBranch(Graph branch, Node& choice) {
  if (choice.outputs.empty() || branch.outputs.size() != choice.outputs.size())
    throw InputError("it is damaged: a branch of an If does not give that node's outputs");
  std::set<std::string> own;
  for (const auto& [name, tensor] : branch.weights) own.insert(name);
  for (const Node& node : branch.nodes) own.insert(node.outputs.begin(), node.outputs.end());
  own.erase("");
  const size_t first_copy = branch.nodes.size();
  for (const std::string& output : branch.outputs)
    branch.nodes.push_back({.name = choice.name, .type = "Identity", .inputs = {output}});
  std::set<std::string> outer;
  for (const Node& node : branch.nodes) {
    for (const std::string& name : node.inputs) {
      if (!name.empty() && !own.contains(name) && outer.insert(name).second) choice.inputs.push_back(name);
    }
  }
  const std::string prefix = choice.outputs[0].substr(0, 200) + " branch ";
  PrefixOwnNames(branch.nodes, own, prefix);
  Graph& adopted = choice.branches.emplace_back(Graph{.nodes = std::move(branch.nodes)});
  for (size_t i = 0; i < choice.outputs.size(); ++i)
    adopted.nodes[first_copy + i].outputs = {choice.outputs[i]};
  for (auto& [name, tensor] : branch.weights) adopted.weights[prefix + name] = std::move(tensor);
}

}  // namespace kcheck::importers
