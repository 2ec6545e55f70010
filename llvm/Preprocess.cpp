// Lets gpu-clang preprocess a shader and compile it with one start of clang.
//
// Under GPU_LEGALIZE_WAIT, standard input is a socket to gpu-clang. When clang loads the plugin,
// which is before it opens its source:
//
//   1. gpu-clang sends a size, and a command line of that size with a zero after each word.
//   2. A fork of clang runs that command, and the plugin answers with its status from waitpid.
//   3. gpu-clang writes the source and sends one byte, and clang goes on.
#include "Bridge.h"

#if LLVM_VERSION_MAJOR >= 22

#include "llvm/Support/LLVMDriver.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/// Null unless the host exports it.
__attribute__((weak)) int clang_main(int Count, char **Words, const llvm::ToolContext &);

/// Ends the process if gpu-clang has gone.
static void receive(void *Bytes, size_t Size) {
  if (recv(STDIN_FILENO, Bytes, Size, MSG_WAITALL) != ssize_t(Size))
    _exit(1);
}

[[noreturn]] static void become(std::string &Line) {
  std::vector<char *> Words;
  for (size_t Start = 0; Start < Line.size(); Start = Line.find('\0', Start) + 1)
    Words.push_back(&Line[Start]);
  Words.push_back(nullptr);
  if (clang_main)
    _exit(clang_main(Words.size() - 1, Words.data(), {Words[0], nullptr, false}));
  execv(Words[0], Words.data());
  _exit(127);
}

extern "C" void gpuWaitForSource() {
  if (!getenv("GPU_LEGALIZE_WAIT"))
    return;
  unsetenv("GPU_LEGALIZE_WAIT");
  uint32_t Size;
  receive(&Size, sizeof Size);
  std::string Line(Size, 0);
  receive(Line.data(), Size);

  pid_t Fork = fork();
  if (Fork == 0)
    become(Line);
  int Status;
  if (Fork < 0 || waitpid(Fork, &Status, 0) != Fork) {
    perror("error: gpu-clang: cannot run the preprocessor");
    _exit(1);
  }
  send(STDIN_FILENO, &Status, sizeof Status, MSG_NOSIGNAL);
  receive(Line.data(), 1);
}

#endif
