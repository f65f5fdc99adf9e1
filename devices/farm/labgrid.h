// A place in a labgrid lab, held through labgrid-client for as long as this object lives.
#pragma once

#include <memory>

#include "core/board.h"
#include "core/process.h"

namespace kcheck {

class LabgridHold {
 public:
  // Waits its turn and acquires the place. Throws ToolError.
  explicit LabgridHold(LabgridPlace place);

  Command PowerCycle() const { return Client({"-p", place_.name, "power", "cycle"}); }
  // Starts to give the place back; the destructor waits for that.
  void Release() { keeper_->CloseInput(); }

 private:
  struct Dismissal {
    void operator()(Child* keeper) const;
  };

  Command Client(std::vector<std::string> words) const;
  std::string Ask(std::vector<std::string> words) const;

  LabgridPlace place_;
  std::unique_ptr<Child, Dismissal> keeper_;
};

}  // namespace kcheck
