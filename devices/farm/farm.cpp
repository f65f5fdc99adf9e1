#include "devices/farm/farm.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {
namespace {

std::vector<std::string> NamesFor(const BoardSettings& board) {
  std::vector<std::string> names = board.tags;
  names.push_back(board.name);
  if (board.in_farm_file) names.emplace_back(kWholeFarm);
  if (!board.kind.empty()) names.push_back(board.kind);
  return names;
}

// The name that a board's results go under when it is asked for as `asked`; empty where that does not mean
// it. It comes from the file alone, so that it does not change with the boards that are up.
std::string GroupOf(const BoardSettings& board, std::string_view asked) {
  for (const std::string& name : NamesFor(board)) {
    if (Lowercase(name) != Lowercase(asked)) continue;
    if (name == board.name) return name;
    return !board.kind.empty() ? board.kind : name == kWholeFarm ? board.name : name;
  }
  return {};
}

using Reasons = std::vector<std::pair<const BoardSettings*, std::string>>;

std::string NoneUsable(std::string_view name, const Reasons& reasons) {
  std::string text = fmt::format("no board of {} is usable", name);
  for (const auto& [board, why] : reasons) {
    if (!board->in_farm_file) {
      return fmt::format("the phone is not usable: {}{}", why,
                         Contains(why, "more than one device") ? "; choose one with ANDROID_SERIAL" : "");
    }
    text += fmt::format("; {}: {}", board->name, why);
  }
  return text;
}

}  // namespace

Farm::Farm(const std::vector<BoardSettings>& boards) {
  for (const BoardSettings& board : boards) entries_.emplace_back(board);
  // adb itself refuses where there are several phones, and heeds $ANDROID_SERIAL.
  if (!Has(kPluggedPhone)) {
    entries_.emplace_back(BoardSettings{
        .name = std::string(kPluggedPhone), .in_farm_file = false, .shell = {"adb", "shell", "-T", "sh"}});
  }
}

Farm::~Farm() {
  // All at once: each takes labgrid a second or two.
  for (Roster::Entry& entry : entries_) entry.board.ReleasePlace();
}

std::vector<std::string> Farm::Names() const {
  std::vector<std::string> names;
  for (const Roster::Entry& entry : entries_) {
    for (const std::string& name : NamesFor(entry.board.settings())) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

bool Farm::Has(std::string_view name) const {
  return std::ranges::any_of(
      entries_, [&](const auto& entry) { return !GroupOf(entry.board.settings(), name).empty(); });
}

bool Farm::Means(std::string_view name, const BoardPool& pool) {
  return std::ranges::any_of(pool.boards(), [&](const Roster::Entry* entry) {
    return !GroupOf(entry->board.settings(), name).empty();
  });
}

void Farm::AddPools(const std::string& name, const Roster::Entries& usable) {
  std::vector<Roster::Entries> alike;
  for (Roster::Entry* entry : usable) {
    const auto same = std::ranges::find_if(alike, [&](const auto& boards) {
      return AreAlike(boards[0]->board.profile(), entry->board.profile());
    });
    (same != alike.end() ? *same : alike.emplace_back()).push_back(entry);
  }
  std::ranges::stable_sort(alike, std::greater(), &Roster::Entries::size);
  std::vector<BoardPool*>& pools = pools_of_group_[Lowercase(name)];
  for (const Roster::Entries& boards : alike) {
    const Board& first = boards[0]->board;
    const std::string own_name = pools.empty() ? name : fmt::format("{}/{}", name, first.settings().name);
    if (!pools.empty()) {
      roster_.Note(fmt::format("board {} has {} with driver {}, unlike the rest of {}; it ran as {}",
                               first.settings().name, Printable(first.profile().name),
                               Printable(first.profile().driver_version), name, own_name));
    }
    pools.push_back(&pools_.emplace_back(roster_, own_name, boards));
  }
}

Farm::Resolved Farm::Resolve(std::string_view name) {
  Roster::Entries asked;
  std::vector<std::pair<std::string, Roster::Entries>> groups;
  for (Roster::Entry& entry : entries_) {
    const std::string group = GroupOf(entry.board.settings(), name);
    if (group.empty()) continue;
    const auto same =
        std::ranges::find(groups, Lowercase(group), [](const auto& each) { return Lowercase(each.first); });
    (same != groups.end() ? *same : groups.emplace_back(group, Roster::Entries())).second.push_back(&entry);
    asked.push_back(&entry);
  }
  roster_.Enlist(asked, true);

  Resolved resolved;
  for (const auto& [group, entries] : groups) {
    std::vector<BoardPool*>& pools = pools_of_group_[Lowercase(group)];
    if (pools.empty()) AddPools(group, roster_.Enlist(entries, true));
    resolved.pools.insert(resolved.pools.end(), pools.begin(), pools.end());
    if (!pools.empty()) continue;
    const Roster::Entry& first = *entries[0];
    resolved.missing.push_back(NoneUsable(group, {{&first.board.settings(), roster_.WhySetAside(first)}}));
  }
  return resolved;
}

Board& Farm::TakeOne(std::string_view name) {
  Reasons reasons;
  for (Roster::Entry& entry : entries_) {
    if (GroupOf(entry.board.settings(), name).empty()) continue;
    const Examination examination = entry.board.Enlist(true);
    entry.board.TakeWorker();
    if (examination.usable) return entry.board;
    entry.board.ReleasePlace();
    reasons.emplace_back(&entry.board.settings(), examination.story);
  }
  throw ToolError(NoneUsable(name, reasons));
}

std::vector<Farm::Listed> Farm::List() {
  Roster::Entries free;
  for (Roster::Entry& entry : entries_) {
    if (!entry.board.settings().labgrid && entry.board.settings().in_farm_file) free.push_back(&entry);
  }
  roster_.Enlist(free, false);
  std::vector<Listed> listed;
  for (const Roster::Entry& entry : entries_) {
    const BoardSettings& board = entry.board.settings();
    if (!board.in_farm_file) continue;
    const std::string problem =
        board.labgrid ? fmt::format("not looked at: a run reserves the labgrid place {}", board.labgrid->name)
                      : roster_.WhySetAside(entry);
    listed.push_back({&board, problem.empty() ? &entry.board.profile() : nullptr, problem});
  }
  return listed;
}

}  // namespace kcheck
