// A farm: turns the name of a board, a kind or a tag into pools of like boards.
#pragma once

#include <deque>

#include "devices/farm/pool.h"

namespace kcheck {

class Farm {
 public:
  // Touches no board yet. It also knows kPluggedPhone.
  explicit Farm(const std::vector<BoardSettings>& boards);
  ~Farm();

  // The names of boards, kinds and tags. Letter case does not matter to Has and Resolve.
  std::vector<std::string> Names() const;
  bool Has(std::string_view name) const;
  // Whether `name` means a board of that pool.
  static bool Means(std::string_view name, const BoardPool& pool);

  struct Resolved {
    std::vector<BoardPool*> pools;
    std::vector<std::string> missing;  // For each pool that has no usable board: why.
  };
  // Reserves those boards and gets them ready.
  Resolved Resolve(std::string_view name);

  // The first usable board of that name, for the caller alone; no other is reserved. Throws ToolError.
  Board& TakeOne(std::string_view name);

  struct Listed {
    const BoardSettings* settings = nullptr;
    const Profile* profile = nullptr;  // Null where the board was not reached, for `problem`.
    std::string problem;
  };
  // Looks at each board of the farm file that needs no reservation, and resets none.
  std::vector<Listed> List();

  // What has happened to the boards.
  std::vector<std::string> Notes() { return roster_.Notes(); }

 private:
  void AddPools(const std::string& name, const Roster::Entries& usable);

  Roster roster_;
  std::deque<Roster::Entry> entries_;
  std::deque<BoardPool> pools_;
  std::map<std::string, std::vector<BoardPool*>> pools_of_group_;
};

}  // namespace kcheck
