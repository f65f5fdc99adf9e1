#include "harness/loading/farm_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "harness/loading/yaml.h"

namespace kcheck {
namespace {

using Words = BoardSettings::Words;

void AllowBoardKeys(const Yaml& board) {
  board.AllowKeys({"name", "kind", "tags", "slots", "ssh", "adb", "prefix", "reset", "labgrid", "silence",
                   "boot_timeout", "arch", "device", "library", "folder", "programs", "wrapper", "kernel_log",
                   "environment"});
}

std::string BoardText(const Yaml& value) {
  if (value.Text().find('\0') != std::string::npos) value.FailAsNot("text without a NUL character");
  return value.Text();
}

// The board's answers are read line by line.
std::string BoardFolder(const Yaml& value) {
  std::string path = BoardText(value);
  if (path.find_first_of("\r\n") != std::string::npos) value.FailAsNot("a path on one line");
  return path;
}

// Names of places and folders are plain too: they become words of other programs' commands.
std::string PlainName(const Yaml& value) {
  const std::string& name = value.Text();
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  if (name.empty() || name[0] == '-' || name[0] == '.' || !std::all_of(name.begin(), name.end(), is_plain))
    value.FailAsNot("a name of letters, digits, '_', '-' and '.'");
  return name;
}

// What --device may be given.
std::string FarmName(const Yaml& value) {
  std::string name = PlainName(value);
  const std::string lower = Lowercase(name), stem = lower.substr(0, lower.find_last_not_of("0123456789") + 1);
  if (stem == "cpu" || stem == "gpu" || stem == "accelerator" || lower == "all" || lower == "oclgrind" ||
      lower == kWholeFarm) {
    value.Fail(fmt::format("'{}' already means something to --device; choose another name", name));
  }
  return name;
}

Words CommandWords(const Yaml& value) {
  if (value.IsScalar() && SplitWords(value.Text()).size() > 1)
    value.FailAsNot(fmt::format("a list of words, such as [{}]", Join(SplitWords(value.Text()), ", ")));
  Words words;
  for (const Yaml& word : value.Items()) words.push_back(BoardText(word));
  if (words.empty() || words[0].empty()) value.FailAsNot("a word or a list of words");
  return words;
}

double BoardSeconds(const Yaml& value, double least) {
  const double seconds = value.Real();
  if (!(seconds >= least && seconds <= 86'400))
    value.FailAsNot(fmt::format("from {} to 86,400 seconds", least));
  return seconds;
}

// Each way ends in a bare `sh`, which any login shell and any quoting leave as it is.
Words ShellOf(const Yaml& board) {
  if (board.Has("ssh") + board.Has("adb") + board.Has("prefix") != 1)
    board.Fail("a board needs exactly one of 'ssh', 'adb' and 'prefix'");
  const Yaml way = board.Get(board.Has("ssh") ? "ssh" : board.Has("adb") ? "adb" : "prefix");
  Words words = CommandWords(way);
  if (!board.Has("prefix")) {
    const std::string address = words.back();
    if (address.empty() || address[0] == '-')
      way.Fail("the board's address must come last, after any options");
    words.pop_back();
    words.insert(words.begin(), board.Has("ssh") ? "ssh" : "adb");
    // BatchMode refuses an unknown host key, where ssh would ask.
    const Words rest =
        board.Has("ssh")
            ? Words{"-T", "-a", "-x", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes", "--", address}
            : Words{"-s", address, "shell", "-T"};
    words.insert(words.end(), rest.begin(), rest.end());
  }
  words.emplace_back("sh");
  return words;
}

LabgridPlace PlaceOf(const Yaml& value) {
  if (!value.IsMap()) return {PlainName(value)};
  value.AllowKeys({"place", "coordinator", "wait"});
  LabgridPlace place{PlainName(value.Get("place"))};
  if (const auto coordinator = value.Find("coordinator")) place.coordinator = BoardText(*coordinator);
  if (const auto wait = value.Find("wait")) place.wait = BoardSeconds(*wait, 0);
  return place;
}

BoardSettings ReadBoard(const Yaml& given) {
  AllowBoardKeys(given);
  BoardSettings board{.name = FarmName(given.Get("name")), .shell = ShellOf(given)};
  for (const auto& [key, where, value] : given.Entries()) {
    if (key == "kind") board.kind = FarmName(value);
    if (key == "arch") board.arch = PlainName(value);
    if (key == "device") board.device = BoardText(value);
    if (key == "library") board.library = BoardText(value);
    if (key == "folder") board.folder = BoardFolder(value);
    if (key == "programs") board.programs = BoardFolder(value);
    if (key == "reset") board.reset = CommandWords(value);
    if (key == "wrapper") board.wrapper = CommandWords(value);
    if (key == "kernel_log") board.kernel_log = CommandWords(value);
    if (key == "labgrid") board.labgrid = PlaceOf(value);
    if (key == "silence") board.silence = BoardSeconds(value, 3);
    if (key == "boot_timeout") board.boot_timeout = BoardSeconds(value, 0);
  }
  if (const auto slots = given.Find("slots")) {
    if (slots->Integer() < 1 || slots->Integer() > kMaxBoardSlots)
      slots->FailAsNot(fmt::format("from 1 to {}", kMaxBoardSlots));
    board.slots = static_cast<int>(slots->Integer());
  }
  if (const auto tags = given.Find("tags")) {
    for (const Yaml& tag : tags->Items()) board.tags.push_back(FarmName(tag));
  }
  if (const auto environment = given.Find("environment")) {
    for (const auto& [name, where, value] : environment->Entries()) {
      if (!IsIdentifier(name)) throw InputError(where, fmt::format("'{}' is no name for a variable", name));
      board.environment[name] = BoardText(value);
    }
  }
  return board;
}

}  // namespace

std::vector<BoardSettings> LoadFarmFile(Path path) {
  if (const char* given = std::getenv("KCHECK_FARM"); path.empty() && given != nullptr) path = given;
  if (path.empty()) return {};
  const Yaml file = Yaml::Load(path);
  file.AllowKeys({"format", "defaults", "boards"});
  if (const auto format = file.Find("format"); format && format->Integer() != 1) format->FailAsNot("1");
  std::vector<Yaml::Entry> defaults;
  if (const auto given = file.Find("defaults")) {
    AllowBoardKeys(*given);
    defaults = given->Entries();
  }
  const std::vector<Yaml> items = file.Get("boards").Items();
  if (items.empty() || items.size() > kMaxBoards)
    file.Get("boards").Fail(fmt::format("a farm has from 1 to {} boards", kMaxBoards));

  std::vector<BoardSettings> boards;
  std::set<std::string> names, groups;
  for (const Yaml& item : items) {
    BoardSettings& board = boards.emplace_back(ReadBoard(item.Inheriting(defaults)));
    board.host_folder = std::filesystem::absolute(path).parent_path();
    if (!names.insert(Lowercase(board.name)).second)
      item.Fail(fmt::format("two boards are named '{}'", board.name));
    groups.insert(Lowercase(board.kind));
    for (const std::string& tag : board.tags) groups.insert(Lowercase(tag));
  }
  for (size_t i = 0; i < boards.size(); ++i) {
    if (groups.contains(Lowercase(boards[i].name)))
      items[i].Fail(fmt::format("'{}' names a board, and also a kind or a tag", boards[i].name));
  }
  return boards;
}

}  // namespace kcheck
