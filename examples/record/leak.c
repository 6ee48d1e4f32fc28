// Keeps up to four files open at once, and forgets to close one whenever a read comes back empty.
//
//     cc -static -O1 -o leak examples/record/leak.c
//     env -i strace -f -e trace=%desc -o www/public/examples/leak.strace ./leak

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILES = 200, AT_ONCE = 4 };

int main(void) {
  int descriptors[AT_ONCE], stages[AT_ONCE] = {0}, opened = 0, busy = 0;
  char buffer[16];
  struct stat status;
  srand(1);
  while (opened < FILES || busy > 0) {
    int slot = rand() % AT_ONCE;
    if (stages[slot] == 0 && opened < FILES) {
      descriptors[slot] = open(++opened % 70 == 35 ? "/dev/null" : "/dev/zero", O_RDONLY);
      stages[slot] = 1, busy++;
    } else if (stages[slot] == 1) {
      fstat(descriptors[slot], &status);
      stages[slot] = 2;
    } else if (stages[slot] == 2) {
      int is_empty = read(descriptors[slot], buffer, 4) == 0;
      stages[slot] = is_empty ? 0 : 3, busy -= is_empty;
    } else if (stages[slot] == 3) {
      close(descriptors[slot]);
      stages[slot] = 0, busy--;
    }
  }
  return 0;
}
