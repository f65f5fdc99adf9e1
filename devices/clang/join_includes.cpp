// The preprocessor says which file each #include enters. A device may define macros that we do not know, so
// a line that it passes over gets a spare copy of its file, from the same search.
#include "devices/clang/join_includes.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Path.h>

#include <map>

namespace kcheck {
namespace {

using namespace clang;  // NOLINT(google-build-using-namespace)

// Of each file. Without a limit, headers that include each other would multiply.
constexpr int kSparesOfGuarded = 4, kSparesOfOthers = 64;

// What the preprocessor made of a directive.
struct Seen {
  OptionalFileEntryRef file;
  FileID entered;
  int queries = 0;  // Of __has_include, in a condition.
  bool holds = false;
};
using SeenAt = std::map<SourceLocation, Seen>;  // By the word after the '#'.

class Observer : public PPCallbacks {
 public:
  explicit Observer(SeenAt& seen) : seen_(seen) {}

  void InclusionDirective(SourceLocation /*hash*/, const Token& word, StringRef /*name*/, bool /*angled*/,
                          CharSourceRange /*range*/, OptionalFileEntryRef file, StringRef /*folder*/,
                          StringRef /*relative*/, const Module* /*module*/, bool /*imported*/,
                          SrcMgr::CharacteristicKind /*kind*/) override {
    last_ = &(seen_[word.getLocation()] = {.file = file});
  }
  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/,
                        FileID /*previous*/, SourceLocation /*where*/) override {
    if (reason == LexedFileChangeReason::EnterFile && last_ != nullptr) last_->entered = file;
  }
  void HasInclude(SourceLocation /*where*/, StringRef /*name*/, bool /*angled*/,
                  OptionalFileEntryRef /*file*/, SrcMgr::CharacteristicKind /*kind*/) override {
    ++queries_;
  }
  void If(SourceLocation word, SourceRange /*range*/, ConditionValueKind value) override {
    seen_[word] = {.queries = std::exchange(queries_, 0), .holds = value == CVK_True};
  }
  void Elif(SourceLocation word, SourceRange range, ConditionValueKind value,
            SourceLocation /*first*/) override {
    If(word, range, value);
  }

 private:
  SeenAt& seen_;
  Seen* last_ = nullptr;
  int queries_ = 0;
};

struct Directive {
  StringRef text;
  std::vector<StringRef> words;  // After the '#'.
  SourceLocation first_word, end;

  bool IsPragmaOnce() const { return words == std::vector<StringRef>{"pragma", "once"}; }
};

std::string Between(StringRef first, StringRef last) { return {first.begin(), last.end()}; }

class JoinIncludes : public PreprocessorFrontendAction {
 public:
  explicit JoinIncludes(std::string working_folder) : working_folder_(std::move(working_folder)) {}

 private:
  struct Copies {
    int spare = 0;
    bool is_unconditional = false;
  };

  void ExecuteAction() override {
    preprocessor().getDiagnostics().setSuppressAllDiagnostics(true);  // They are for the device to report.
    preprocessor().SetSuppressIncludeNotFoundError(true);
    preprocessor().IgnorePragmas();
    preprocessor().addPPCallbacks(std::make_unique<Observer>(seen_));
    preprocessor().EnterMainSourceFile();
    preprocessor().LexTokensUntilEOF();
    Print(sources().getMainFileID(), 0);
    out_.flush();
  }

  Preprocessor& preprocessor() const { return getCompilerInstance().getPreprocessor(); }
  SourceManager& sources() const { return getCompilerInstance().getSourceManager(); }

  std::vector<Directive> DirectivesOf(FileID file) const {
    Lexer lexer(file, sources().getBufferOrFake(file), sources(), preprocessor().getLangOpts());
    const auto text_of = [&](const Token& token) {
      return StringRef(sources().getCharacterData(token.getLocation()), token.getLength());
    };
    std::vector<Directive> directives;
    for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
      if (token.isNot(tok::hash) || !token.isAtStartOfLine()) continue;
      const char* start = text_of(token).begin();
      Directive directive;
      lexer.setParsingPreprocessorDirective(true);
      while (lexer.LexFromRawLexer(token), !token.isOneOf(tok::eod, tok::eof)) {
        if (directive.words.empty()) directive.first_word = token.getLocation();
        directive.words.push_back(text_of(token));
        directive.text = StringRef(start, text_of(token).end() - start);
        directive.end = token.getEndLoc();
      }
      if (!directive.words.empty()) directives.push_back(std::move(directive));
    }
    return directives;
  }

  // The macro that is defined once the header has been read, if it seems to have one.
  std::string GuardOf(FileID file, const std::vector<Directive>& directives) const {
    if (std::ranges::any_of(directives, &Directive::IsPragmaOnce))
      return "KCHECK_ONCE_" +
             llvm::utohexstr(llvm::MD5Hash(NameOf(file) + sources().getBufferData(file).str()));
    const bool has_one = directives.size() > 2 && directives[0].words[0].starts_with("if") &&
                         directives[1].words[0] == "define";
    return has_one && directives[1].words.size() > 1 ? directives[1].words[1].str() : "";
  }

  // For #line. It tells nothing of this machine's folders.
  std::string NameAt(SourceLocation where) const {
    std::string name = llvm::sys::path::filename(sources().getPresumedLoc(where).getFilename()).str();
    std::ranges::replace_if(
        name, [](char c) { return !llvm::isAlnum(c) && c != '.' && c != '-'; }, '_');
    return name;
  }
  std::string NameOf(FileID file) const { return NameAt(sources().getLocForStartOfFile(file)); }

  static bool IsLiteral(StringRef spelling) {
    return spelling.size() > 2 && StringRef("\"<").contains(spelling[0]);
  }

  // A quoted name starts beside its own file. Any name may at last lie beside a file that led here.
  OptionalFileEntryRef Find(StringRef spelling) const {
    if (!IsLiteral(spelling)) return std::nullopt;
    const StringRef name = spelling.drop_front().drop_back();
    const auto beside = [&](StringRef folder) {
      return preprocessor().getFileManager().getOptionalFileRef((folder + "/" + name).str());
    };
    OptionalFileEntryRef file = spelling[0] == '"' ? beside(folders_.back()) : std::nullopt;
    if (!file) {
      file = preprocessor().getHeaderSearchInfo().LookupFile(name, {}, true, nullptr, nullptr, {}, nullptr,
                                                             nullptr, nullptr, nullptr, nullptr, nullptr);
    }
    for (const StringRef folder : llvm::reverse(folders_)) file = file ? file : beside(folder);
    return file;
  }

  // A device has none of the files, so __has_include is answered here. Where a macro hides the question, the
  // whole condition is.
  std::string Answered(const Directive& directive) {
    const std::vector<StringRef>& words = directive.words;
    std::string text;
    const char* rest = directive.text.begin();
    int answers = 0;
    for (auto word = words.begin(); words.end() - word > 3; ++word) {
      const auto close = std::find(word, words.end(), ")");
      if (*word != "__has_include" || word[1] != "(" || close == words.end() || close - word < 3) continue;
      const std::string spelling = Between(word[2], close[-1]);
      if (!IsLiteral(spelling)) continue;
      text.append(rest, word->begin()).append(Find(spelling) ? "1" : "0");
      rest = close->end();
      ++answers;
    }
    const Seen& seen = seen_[directive.first_word];
    return seen.queries > answers ? "#" + words[0].str() + (seen.holds ? " 1" : " 0")
                                  : text.append(rest, directive.text.end());
  }

  void PrintIncluded(const Directive& directive, int branches) {
    const Seen& seen = seen_[directive.first_word];
    const std::string spelling = Between(directive.words[1], directive.words.back());
    const OptionalFileEntryRef file = seen.file ? seen.file : Find(spelling);
    if (!file) {
      const bool is_stray =
          IsLiteral(spelling) &&
          llvm::sys::fs::is_regular_file(working_folder_ + "/" + spelling.substr(1, spelling.size() - 2));
      out_ << (is_stray ? "#error " + spelling + " is neither beside the case nor in an -I folder"
                        : directive.text.str());
      return;
    }
    Copies& copies = copies_[&file->getFileEntry()];
    FileID id = seen.entered;
    if (id.isInvalid()) {
      if (copies.is_unconditional && preprocessor().getHeaderSearchInfo().isFileMultipleIncludeGuarded(*file))
        return;
      id = sources().createFileID(*file, {}, SrcMgr::C_User);
      const std::string guard = GuardOf(id, DirectivesOf(id));
      if (++copies.spare > (guard.empty() ? kSparesOfOthers : kSparesOfGuarded)) {
        out_ << (guard.empty() ? "#if 1" : "#ifndef " + guard) << "\n#error " << NameOf(id)
             << " is included too often or too deeply\n#endif";
        return;
      }
    }
    copies.is_unconditional |= branches == 0;
    folders_.push_back(file->getDir().getName());
    Print(id, branches);
    folders_.pop_back();
  }

  // `branches` are the #ifs that are open round the file, less the headers' guards.
  void Print(FileID file, int branches) {
    const std::vector<Directive> directives = DirectivesOf(file);
    const OptionalFileEntryRef header =
        file == sources().getMainFileID() ? std::nullopt : sources().getFileEntryRefForID(file);
    // `#pragma once` means nothing in a joined text.
    const bool is_once = header && std::ranges::any_of(directives, &Directive::IsPragmaOnce);
    if (is_once) {
      const std::string guard = GuardOf(file, directives);
      out_ << "#ifndef " << guard << "\n#define " << guard << "\n";
    } else if (header && preprocessor().getHeaderSearchInfo().isFileMultipleIncludeGuarded(*header)) {
      --branches;
    }
    if (header) out_ << "#line 1 \"" << NameOf(file) << "\"\n";
    StringRef rest = sources().getBufferData(file);
    rest.consume_front("\xEF\xBB\xBF");
    bool has_changed = false;
    for (const Directive& directive : directives) {
      const StringRef word = directive.words[0];
      branches += word.starts_with("if") ? 1 : word == "endif" ? -1 : 0;
      const bool includes = word.starts_with("include") && directive.words.size() > 1;
      const std::string text = directive.IsPragmaOnce()         ? ""
                               : word == "if" || word == "elif" ? Answered(directive)
                                                                : directive.text.str();
      // A #line in a branch that is not taken does not count, so each later branch needs its own.
      const bool renumbers = has_changed && (word.starts_with("el") || word == "endif");
      if (!includes && !renumbers && text == directive.text) continue;
      out_ << StringRef(rest.begin(), directive.text.begin() - rest.begin()) << (includes ? "" : text)
           << "\n";
      if (includes) PrintIncluded(directive, branches);
      out_ << "\n#line " << sources().getPresumedLineNumber(directive.end) << " \"" << NameAt(directive.end)
           << "\"\n";
      rest = StringRef(directive.text.end(), rest.end() - directive.text.end());
      has_changed = true;
    }
    out_ << rest << (rest.ends_with("\n") ? "" : "\n") << (is_once ? "#endif\n" : "");
  }

  const std::string working_folder_;
  llvm::raw_ostream& out_ = llvm::outs();
  SeenAt seen_;
  std::map<const FileEntry*, Copies> copies_;
  std::vector<StringRef> folders_ = {"."};  // Of the files that are open.
};

}  // namespace

std::unique_ptr<clang::FrontendAction> JoinIncludesAction(std::string working_folder) {
  return std::make_unique<JoinIncludes>(std::move(working_folder));
}

}  // namespace kcheck
