// A seccomp filter stops each call that names a file until we have looked at it. Unlike a preloaded library
// it sees static programs, and unlike ptrace it leaves debuggers and sanitizers working.
#include "harness/running/file_watch.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <future>
#include <optional>
#include <vector>

#include "core/descriptor.h"
#include "core/files.h"

namespace kcheck {
namespace {

using UseKind = FileUse::Kind;

#if defined(__x86_64__)
constexpr uint32_t kOwnArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t kOwnArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr uint32_t kOwnArchitecture = 0;  // Nothing is watched.
#endif

// One path that a call takes. The numbers are those of its arguments.
struct WatchedCall {
  int number;
  UseKind kind;
  int path;
  int folder = -1;  // What a relative path starts from; without one, the working folder.
  int flags = -1;   // Of an open, which decide the kind.
};

const std::vector<WatchedCall>& WatchedCalls() {
  using enum FileUse::Kind;
  static const std::vector<WatchedCall> calls = {
      {SYS_openat, kLook, 1, 0, 2},
      {SYS_openat2, kLook, 1, 0},
      {SYS_newfstatat, kLook, 1, 0},
      {SYS_statx, kLook, 1, 0},
      {SYS_faccessat, kLook, 1, 0},
      {SYS_faccessat2, kLook, 1, 0},
      {SYS_readlinkat, kLook, 1, 0},
      {SYS_chdir, kLook, 0},
      {SYS_execve, kLook, 0},
      {SYS_execveat, kLook, 1, 0},
      {SYS_mkdirat, kWrite, 1, 0},
      {SYS_unlinkat, kWrite, 1, 0},
      {SYS_symlinkat, kWrite, 2, 1},
      {SYS_linkat, kLook, 1, 0},
      {SYS_linkat, kWrite, 3, 2},
      {SYS_renameat2, kLook, 1, 0},
      {SYS_renameat2, kWrite, 1, 0},
      {SYS_renameat2, kWrite, 3, 2},
      {SYS_renameat, kLook, 1, 0},
      {SYS_renameat, kWrite, 1, 0},
      {SYS_renameat, kWrite, 3, 2},
      {SYS_connect, kSocket, 1},
      {SYS_io_uring_setup, kUnknown, 0},
#ifdef SYS_open
      {SYS_open, kLook, 0, -1, 1},
      {SYS_stat, kLook, 0},
      {SYS_lstat, kLook, 0},
      {SYS_access, kLook, 0},
      {SYS_readlink, kLook, 0},
      {SYS_creat, kWrite, 0},
      {SYS_mkdir, kWrite, 0},
      {SYS_rmdir, kWrite, 0},
      {SYS_unlink, kWrite, 0},
      {SYS_symlink, kWrite, 1},
      {SYS_link, kLook, 0},
      {SYS_link, kWrite, 1},
      {SYS_rename, kLook, 0},
      {SYS_rename, kWrite, 0},
      {SYS_rename, kWrite, 1},
#endif
  };
  return calls;
}

// Before Linux 5.9, a listener is not told when its last process has gone.
bool SystemCanWatch() {
  utsname system{};
  std::pair<int, int> release;
  return kOwnArchitecture != 0 && uname(&system) == 0 &&
         std::sscanf(system.release, "%9d.%9d", &release.first, &release.second) == 2 &&
         release >= std::pair(5, 9);
}

// It holds for this thread and all that it starts, for good. Gives the listener, or -1.
int InstallFilter() {
  if (!SystemCanWatch()) return -1;
  const sock_filter notify = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
  std::vector<sock_filter> code = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kOwnArchitecture, 1, 0), notify,
                                   BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const WatchedCall& call : WatchedCalls())
    code.insert(code.end(),
                {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<uint32_t>(call.number), 0, 1), notify});
  code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog program{static_cast<uint16_t>(code.size()), code.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                  SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                                  &program));
}

// As many bytes as can be read of the caller's memory, up to `most`.
std::string Peek(const seccomp_notif& call, int argument, size_t most) {
  std::string bytes(most, '\0');
  const iovec ours{bytes.data(), most};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's.
  const iovec theirs{reinterpret_cast<void*>(call.data.args[argument]), most};
  bytes.resize(std::max<ssize_t>(0, process_vm_readv(static_cast<pid_t>(call.pid), &ours, 1, &theirs, 1, 0)));
  return bytes;
}

std::optional<std::string> LinkOfCaller(const seccomp_notif& call, std::string_view link) {
  std::error_code error;
  const Path target = std::filesystem::read_symlink(fmt::format("/proc/{}/{}", call.pid, link), error);
  return error ? std::nullopt : std::optional(target.string());
}

std::optional<std::string> MadeAbsolute(const seccomp_notif& call, int folder_argument,
                                        const std::string& path) {
  if (path.starts_with('/')) return path;
  const int folder = folder_argument < 0 ? AT_FDCWD : static_cast<int>(call.data.args[folder_argument]);
  const auto start = LinkOfCaller(call, folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder));
  return start ? std::optional(*start + "/" + path) : std::nullopt;
}

FileUse SocketUse(const seccomp_notif& call) {
  std::string bytes = Peek(call, 1, std::min<size_t>(call.data.args[2], sizeof(sockaddr_un)));
  bytes.resize(sizeof(sockaddr_un));
  sa_family_t family = 0;
  std::memcpy(&family, bytes.data(), sizeof family);
  const std::string path = family == AF_UNIX ? bytes.c_str() + offsetof(sockaddr_un, sun_path) : "";
  return {UseKind::kSocket, path.empty() ? "" : MadeAbsolute(call, -1, path).value_or("")};
}

bool WouldGainPrivileges(const std::string& program) {
  struct stat facts {};
  if (stat(program.c_str(), &facts) != 0) return false;
  return ((facts.st_mode & S_ISUID) != 0 && facts.st_uid != geteuid()) ||
         ((facts.st_mode & S_ISGID) != 0 && facts.st_gid != getegid()) ||
         (geteuid() != 0 && getxattr(program.c_str(), "security.capability", nullptr, 0) > 0);
}

void SeePath(const seccomp_notif& call, const WatchedCall& watched,
             const std::function<void(const FileUse&)>& see) {
  // No path: the call is about a file that is open already.
  if (call.data.args[watched.path] == 0) return;
  const std::string bytes = Peek(call, watched.path, PATH_MAX);
  const size_t end = bytes.find('\0');
  if (end == 0) return;
  const auto path =
      end == std::string::npos ? std::nullopt : MadeAbsolute(call, watched.folder, bytes.substr(0, end));
  if (!path) return see({});
  std::optional<uint64_t> flags;
  if (watched.flags >= 0) flags = call.data.args[watched.flags];
  if (const std::string how = watched.number == SYS_openat2 ? Peek(call, 2, 8) : ""; how.size() == 8)
    std::memcpy(&flags.emplace(), how.data(), how.size());
  if (!flags) {
    const bool runs = watched.number == SYS_execve || watched.number == SYS_execveat;
    return see({runs && WouldGainPrivileges(*path) ? UseKind::kLostPrivileges : watched.kind, *path});
  }
  if ((*flags & O_TMPFILE) == O_TMPFILE) return;
  if ((*flags & O_ACCMODE) != O_WRONLY)
    see({(*flags & O_PATH) == 0 ? UseKind::kOpen : UseKind::kLook, *path});
  if ((*flags & O_ACCMODE) != O_RDONLY || (*flags & O_CREAT) != 0) see({UseKind::kWrite, *path});
}

void SeeCall(const seccomp_notif& call, pid_t own_thread, const std::function<void(const FileUse&)>& see) {
  if (call.data.arch != kOwnArchitecture) return see({});
  const bool is_own = static_cast<pid_t>(call.pid) == own_thread;
  // The kernel opens a script's interpreter by itself.
  if (const auto program = LinkOfCaller(call, "exe"); program && !is_own) see({UseKind::kLook, *program});
  for (const WatchedCall& watched : WatchedCalls()) {
    if (watched.number != call.data.nr) continue;
    if (is_own) {
      if (watched.kind == UseKind::kWrite)
        SeePath(call, watched, [&](const FileUse& use) { see({UseKind::kScratch, use.path}); });
    } else if (watched.kind == UseKind::kSocket) {
      see(SocketUse(call));
    } else if (watched.kind == UseKind::kUnknown) {
      see({});
    } else {
      SeePath(call, watched, see);
    }
  }
}

// Lets one waiting call go on, if one comes in time. False once nothing is left that could make one.
template <typename Look>
bool AnswerCall(int listener, int milliseconds, const Look& look) {
  pollfd ready{listener, POLLIN, 0};
  poll(&ready, 1, milliseconds);
  if ((ready.revents & POLLIN) == 0) return ready.revents == 0;
  seccomp_notif call{};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return true;
  look(call);
  seccomp_notif_resp answer{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
  return true;
}

// A server that the program left running, such as adb's, could open no file without a listener. So a process
// goes on answering for as long as that server lives.
void LeaveListenerBehind(int listener) {
  const pid_t child = fork();
  if (child == 0) {
    if (fork() != 0) _exit(0);
    setsid();
    dup2(listener, 0);
    syscall(SYS_close_range, 1, UINT_MAX, 0);
    while (AnswerCall(0, -1, [](const seccomp_notif& /*call*/) {})) {
    }
    _exit(0);
  }
  if (child > 0) waitpid(child, nullptr, 0);
}

}  // namespace

void WatchFiles(const std::function<void()>& action, const std::function<void(const FileUse&)>& see) {
  constexpr int kTickMilliseconds = 10, kTicksToLeave = 20;
  std::promise<std::pair<int, pid_t>> installed;
  std::future<std::pair<int, pid_t>> told = installed.get_future();
  std::future<void> acting = std::async(std::launch::async, [&] {
    installed.set_value({InstallFilter(), gettid()});
    action();
  });
  const std::pair<int, pid_t> watched = told.get();
  const Descriptor listener(watched.first);
  if (!listener.is_open()) see({});
  const auto look = [&](const seccomp_notif& call) { SeeCall(call, watched.second, see); };
  for (int ticks = 0; listener.is_open() && AnswerCall(listener.get(), kTickMilliseconds, look);) {
    if (acting.wait_for(std::chrono::seconds(0)) != std::future_status::ready || ++ticks < kTicksToLeave)
      continue;
    LeaveListenerBehind(listener.get());
    break;
  }
  acting.get();
}

}  // namespace kcheck
