// Recorded for tests/fixtures/strace: cc -static, then strace -f with the options in each name.

#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void pass(int socket, int descriptor, int is_sender) {
  char byte = 'x', control[CMSG_SPACE(sizeof(int))] = {0};
  struct iovec data = {&byte, 1};
  struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  if (!is_sender) {
    recvmsg(socket, &message, 0);
    return;
  }
  *CMSG_FIRSTHDR(&message) = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &descriptor, sizeof(int));
  sendmsg(socket, &message, 0);
}

// Closes descriptors in every indirect way. It leaks two: a signalfd, and one that it receives.
int main(int count, char **words) {
  if (count > 1) return 0;
  char bytes[40];
  int zero = open("/dev/zero", O_RDONLY), pair[2];
  read(zero, bytes, sizeof bytes);
  open("/dev/null", O_RDONLY);
  close_range(zero, ~0U, 0);

  int first = open("/dev/zero", O_RDONLY), second = open("/dev/null", O_RDONLY);
  dup2(first, second);
  dup2(first, first);
  close(first);
  close(second);

  if (!fork()) {
    open("/dev/zero", O_RDONLY | O_CLOEXEC);
    fcntl(open("/dev/null", O_RDONLY), F_SETFD, FD_CLOEXEC);
    execl(words[0], words[0], "again", NULL);
  }
  wait(NULL);

  sigset_t signals;
  sigemptyset(&signals);
  signalfd(signalfd(-1, &signals, 0), &signals, 0);
  socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
  pass(pair[0], 0, 1);
  pass(pair[1], 0, 0);
  close(pair[0]);
  close(pair[1]);

  int inherited = open("/dev/full", O_RDONLY);
  if (!fork()) {
    usleep(20000);
    close(inherited);
  }
}
