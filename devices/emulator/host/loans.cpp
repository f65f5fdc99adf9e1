#include "devices/emulator/host/loans.h"

#include <fmt/core.h>

#include "devices/emulator/host/access_log.h"
#include "devices/emulator/host/freed_memory.h"
#include "devices/emulator/host/lasting.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator {
namespace {

struct Loan {
  Rows host;
  std::shared_ptr<const CommandOrder> command;
  std::string hash;
  Pages results;  // Packed. Empty for a source.
  std::function<void()> changed;
};

struct Loans {
  std::map<const std::byte*, Loan> by_start;  // They do not overlap.
  AccessLog log;
};

void ReportLoan(const Loan& loan, Cause cause, std::string_view did) {
  const char* side = loan.changed ? "target" : "source";
  HostFault fault{
      .cause = cause,
      .summary = fmt::format("the host {} the {} of a non-blocking {} before waiting for it", did, side,
                             loan.command->Name()),
      .calls = {{loan.command->site, fmt::format("{} borrowed the memory", loan.command->Name())}},
      .details = {"wait for its event first, or make the call blocking"}};
  if (const CallSite* now = ApiCall::Site())
    fault.calls.push_back({now, fmt::format("that had happened by this {}", now->function())});
  ReportHostFault(fault);
}

void End(const Loan& loan) {
  // The gaps between rows are not the transfer's, so only the first is asked about.
  const auto [start, size] = std::pair(loan.host.start, loan.host.extent[0]);
  if (IsFreed(start, size)) return ReportLoan(loan, Cause::kUseAfterRelease, "freed");
  if (loan.host.Hash() != loan.hash) {
    return StartsWithLinks(start, size) ? ReportLoan(loan, Cause::kUseAfterRelease, "freed")
                                        : ReportLoan(loan, Cause::kHostRace, "changed");
  }
  if (!loan.changed) return;
  loan.host.CopyFrom(Rows::Packed(loan.results.data(), loan.host.extent));
  loan.changed();
}

void Lend(Loan loan) {
  loan.hash = loan.host.Hash();
  const std::byte* start = loan.host.start;
  const CommandOrder& command = *loan.command;
  Lasting<Loans>().by_start.insert_or_assign(start, std::move(loan));
  command.AtWait([start, number = command.number] {
    auto& loans = Lasting<Loans>().by_start;
    if (const auto own = loans.find(start); own != loans.end() && own->second.command->number == number)
      End(loans.extract(own).mapped());
  });
}

}  // namespace

void NoteHostAccess(const Rows& host, bool writes, const std::shared_ptr<const CommandOrder>& command) {
  auto& [loans, log] = Lasting<Loans>();
  log.Add({command, host.Bytes(), writes}, nullptr);
  for (auto after = loans.lower_bound(host.end());
       after != loans.begin() && std::prev(after)->second.host.end() > host.start;)
    End(loans.extract(std::prev(after)).mapped());
}

void LendSource(const Rows& host, const std::shared_ptr<const CommandOrder>& command) {
  Lend({host, command});
}

void LendTarget(const Rows& host, const std::shared_ptr<const CommandOrder>& command,
                std::function<void()> changed) {
  Pages results(host.count() * host.extent[0]);
  Rows::Packed(results.data(), host.extent).CopyFrom(host);
  Poison(host);
  changed();
  Lend({.host = host, .command = command, .results = std::move(results), .changed = std::move(changed)});
}

void ReportUnawaitedResults() {
  const HostLock lock;
  for (const auto& [start, loan] : Lasting<Loans>().by_start) {
    if (!loan.changed) continue;
    const std::string name = loan.command->Name();
    ReportHostFault(
        {.cause = Cause::kHostRace,
         .summary = fmt::format("nothing ever waits for a non-blocking {}", name),
         .calls = {{loan.command->site, name + " borrowed the memory"}},
         .status = Status::kRisk,
         .details = {"its results arrive only at a wait, so the program has seen poison if it looked"}});
  }
}

}  // namespace kcheck::emulator
