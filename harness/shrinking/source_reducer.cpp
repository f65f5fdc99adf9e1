// Each try may cost a build, so the cuts go from large to small: statements from the outside in, then
// the brackets round what is left, then runs of a few tokens, and last the ends, whatever brackets they
// break.
#include "harness/shrinking/source_reducer.h"

#include <algorithm>
#include <set>
#include <vector>

#include "core/source_tokens.h"
#include "core/text.h"

namespace kcheck {
namespace {

constexpr size_t kLongestRun = 5;

struct Piece {
  std::string_view gap;  // Before it: nothing, a blank, or a line break with the line's indent.
  std::string_view text;
};
using Pieces = std::vector<Piece>;

struct PieceRange {
  size_t begin = 0;
  size_t end = 0;
};

bool StartsLine(const Piece& piece) { return piece.gap.starts_with('\n'); }

// Comments and blank lines are lost.
Pieces PiecesOf(std::string_view source) {
  Pieces pieces;
  const char* end = source.data();
  for (const SourceToken& token : Tokenize(source)) {
    std::string_view gap(end, token.text.data());
    if (const size_t line = gap.rfind('\n'); line != std::string_view::npos) {
      gap.remove_prefix(line);
      gap = gap.substr(0, gap.find_first_not_of(" \t\n"));
    } else {
      gap = pieces.empty() ? "\n" : gap.empty() ? "" : " ";
    }
    pieces.push_back({gap, token.text});
    end = token.text.data() + token.text.size();
  }
  return pieces;
}

std::string TextOfPieces(const Pieces& pieces) {
  std::string text;
  for (const Piece& piece : pieces) text.append(text.empty() ? "" : piece.gap).append(piece.text);
  return text + "\n";
}

// `with` takes the range's place. A directive keeps its own line, and two words stay apart.
Pieces Replaced(Pieces pieces, PieceRange range, std::string_view with = {}) {
  if (!with.empty()) pieces[range.begin++].text = with;
  if (range.end < pieces.size() && !StartsLine(pieces[range.end])) {
    Piece& next = pieces[range.end];
    const auto is_word = [](std::string_view text) { return IsIdentifier("_" + std::string(text)); };
    if (range.begin < range.end && (StartsLine(pieces[range.begin]) || pieces[range.begin].gap.empty())) {
      next.gap = pieces[range.begin].gap;
    }
    if (next.gap.empty() && range.begin > 0 && is_word(pieces[range.begin - 1].text) && is_word(next.text)) {
      next.gap = " ";
    }
  }
  pieces.erase(pieces.begin() + range.begin, pieces.begin() + range.end);
  return pieces;
}

// Which of ([{# the piece opens, and which it closes. A conditional directive is a bracket too.
std::pair<char, char> BracketOf(std::string_view text) {
  if (const SourceToken token{text}; token.is_directive()) {
    const std::vector<SourceToken> parts = token.Parts();
    const std::string_view name = parts.empty() ? "" : parts[0].text;
    return {name.starts_with("if") ? '#' : 0, name == "endif" ? '#' : 0};
  }
  constexpr std::string_view kOpening = "([{", kClosing = ")]}";
  const size_t closing = kClosing.find(text);
  return {Contains(kOpening, text) ? text[0] : 0, closing == std::string_view::npos ? 0 : kOpening[closing]};
}

// For each piece, where it ends: after its closing bracket, if it opens a pair.
std::vector<size_t> EndsOf(const Pieces& pieces) {
  std::vector<size_t> ends(pieces.size());
  std::vector<std::pair<char, size_t>> open;
  for (size_t at = 0; at < pieces.size(); ++at) {
    ends[at] = at + 1;
    const auto [opens, closes] = BracketOf(pieces[at].text);
    if (opens != 0) open.emplace_back(opens, at);
    if (closes == 0) continue;
    const auto match = std::ranges::find(open.rbegin(), open.rend(), closes, &std::pair<char, size_t>::first);
    if (match == open.rend()) continue;
    ends[match->second] = at + 1;
    open.erase(std::next(match).base(), open.end());
  }
  return ends;
}

// Every pass works from the end of the source to its start. A use then goes before its declaration is tried,
// and a cut moves nothing that is still to be tried.
class SourceReducer {
 public:
  SourceReducer(std::string_view source, const std::function<bool(const std::string&)>& accepts,
                const std::function<bool()>& stops)
      : accepts_(accepts), stops_(stops), best_(source), pieces_(PiecesOf(source)), ends_(EndsOf(pieces_)) {}

  std::string Run() {
    for (size_t before = 0; before != best_.size() && !stops_();) {
      before = best_.size();
      CutStatements({0, pieces_.size()}, false);
      Unwrap();
      if (before == best_.size()) CutRuns();
      if (before == best_.size()) CutEnds();
    }
    Offer(pieces_);
    return best_;
  }

 private:
  bool Offer(Pieces pieces) {
    std::string text = TextOfPieces(pieces);
    if (text.size() >= best_.size() || stops_() || !offered_.insert(Hash(text)).second || !accepts_(text)) {
      return false;
    }
    best_ = std::move(text);
    pieces_ = std::move(pieces);
    ends_ = EndsOf(pieces_);
    return true;
  }

  bool Cut(PieceRange range) { return !stops_() && Offer(Replaced(pieces_, range)); }

  // Where each statement begins, and where the last ends. In a list, an item begins with its comma.
  std::vector<size_t> Statements(PieceRange range, bool list) const {
    std::vector<size_t> bounds = {range.begin};
    for (size_t at = range.begin; at < range.end;) {
      const std::string_view text = pieces_[at].text;
      at = std::min(ends_[at], range.end);
      const std::string_view next = at < range.end ? pieces_[at].text : "";
      const bool block = text == "{" && next != ";" && next != "," && next != "else";
      if (next.empty() || (list ? next == "," : text == ";" || block) || text[0] == '#' || next[0] == '#') {
        bounds.push_back(at);
      }
    }
    return bounds;
  }

  // Cuts them all, or else looks at each half. What is left of one statement, it looks into.
  void CutAmong(const std::vector<size_t>& bounds, size_t first, size_t last) {
    if (first == last || stops_() || Cut({bounds[first], bounds[last]})) return;
    if (last - first > 1) {
      CutAmong(bounds, (first + last) / 2, last);
      return CutAmong(bounds, first, (first + last) / 2);
    }
    std::vector<PieceRange> insides;
    for (size_t at = bounds[first]; at < bounds[last]; at = ends_[at]) {
      if (ends_[at] > at + 2) insides.push_back({at + 1, ends_[at] - 1});
    }
    for (auto inside = insides.rbegin(); inside != insides.rend(); ++inside) {
      // Deeper brackets are left to the other passes, so that no source can overflow the stack.
      if (++depth_ < 100) CutStatements(*inside, pieces_[inside->begin - 1].text == "(");
      --depth_;
    }
  }

  void CutStatements(PieceRange range, bool list) {
    const std::vector<size_t> bounds = Statements(range, list);
    CutAmong(bounds, 0, bounds.size() - 1);
  }

  // `for (...) { x }`, `f(x)` and `#if ... x #endif` become `x`.
  void Unwrap() {
    for (size_t at = pieces_.size(); at-- > 0 && !stops_();) {
      if (ends_[at] == at + 1) continue;
      size_t head = at;
      if (pieces_[at].text == "{" && at > 0 && pieces_[at - 1].text == ")") {
        head = std::min<size_t>(std::ranges::find(ends_, at) - ends_.begin(), at);
      }
      if (head > 0 && IsIdentifier(pieces_[head - 1].text) && pieces_[at].text[0] != '#') --head;
      const Pieces unclosed = Replaced(pieces_, {ends_[at] - 1, ends_[at]});
      if (Offer(Replaced(unclosed, {head, at + 1}))) {
        at = head;
      } else {
        Offer(Replaced(unclosed, {at, at + 1}));
      }
    }
  }

  // Drops a few neighbours, with a pair of brackets counted as one, or puts 0 in their place.
  void CutRuns() {
    for (size_t at = pieces_.size(); at-- > 0 && !stops_();) {
      std::vector<size_t> ends;
      for (size_t end = at; ends.size() < kLongestRun && end < pieces_.size() && !ClosesPair(end);) {
        const bool ends_statement = pieces_[end].text == ";";
        ends.push_back(end = ends_[end]);
        if (ends_statement) break;
      }
      if (std::any_of(ends.rbegin(), ends.rend(), [&](size_t end) { return Cut({at, end}); })) continue;
      if (ends.empty() || at == 0 || !IsOperandAfter(pieces_[at - 1].text)) continue;
      for (auto end = ends.rbegin(); end != ends.rend(); ++end) {
        if (Offer(Replaced(pieces_, {at, *end}, "0"))) break;
      }
    }
  }

  // An error seldom needs what follows it, nor a function round it: at file scope, `[` opens an expression.
  void CutEnds() {
    for (size_t cut = 0; cut < kLongestRun && pieces_.size() > 1; ++cut) {
      Cut({pieces_.size() - std::min(cut + 1, pieces_.size() - 1), pieces_.size()});
    }
    for (size_t at = std::min(pieces_.size(), 4 * kLongestRun); at-- > 1;) {
      Pieces opened = Replaced(pieces_, {0, at}, "[");
      if (opened[1].text[0] != '#') opened[1].gap = {};
      if (Offer(std::move(opened))) break;
    }
  }

  static bool IsOperandAfter(std::string_view text) { return Contains("([,=?:+-*/%<>&|^", text); }

  bool ClosesPair(size_t at) const {
    return BracketOf(pieces_[at].text).second != 0 && std::ranges::count(ends_, at + 1) > 1;
  }

  const std::function<bool(const std::string&)>& accepts_;
  const std::function<bool()>& stops_;
  std::string best_;
  Pieces pieces_;
  std::vector<size_t> ends_;
  std::set<std::string> offered_;
  int depth_ = 0;
};

}  // namespace

std::string ReduceSource(std::string_view source, const std::function<bool(const std::string&)>& accepts,
                         const std::function<bool()>& stops) {
  return SourceReducer(source, accepts, stops).Run();
}

}  // namespace kcheck
