// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "top/terminal.h"

#include "base/macros.h"
#include "view/output.h"

#include <curses.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define ESCAPE_DELAY_MS 50

/* Those that end us with a core dump, and those that nothing else here expects. */
static const int fatal_signals[] = { SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE,
				     SIGSEGV, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGSYS };

bool terminal_is_present(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
	       strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

/* endwin() is not safe in a handler, but the program is ending either way. */
static void restore_and_die(int signal_number)
{
	endwin(); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
	raise(signal_number);
}

static void replace_handlers(sighandler_t old, sighandler_t new)
{
	const struct sigaction action = { .sa_handler = new, .sa_flags = SA_RESETHAND };
	struct sigaction present;

	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		if (!sigaction(fatal_signals[i], NULL, &present) && present.sa_handler == old)
			sigaction(fatal_signals[i], &action, NULL);
}

/* A window may also have changed while we were stopped. */
static int watch_size(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGWINCH);
	sigaddset(&signals, SIGCONT);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool terminal_follow_size(const struct terminal *terminal)
{
	struct signalfd_siginfo signals[2];
	struct winsize size;

	if (read(terminal->resize_fd, signals, sizeof(signals)) <= 0)
		return false;
	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		resizeterm(size.ws_row, size.ws_col);
	clearok(curscr, TRUE);
	return true;
}

int terminal_open(struct terminal *terminal, FILE *out, FILE *in, struct error *error)
{
	struct output output = output_describe(out);

	/* ncurses needs the locale's files, and ssh often names a locale that is not installed. */
	terminal->unicode =
		output.unicode && (setlocale(LC_CTYPE, "C.UTF-8") || setlocale(LC_CTYPE, ""));
	terminal->resize_fd = watch_size();
	if (terminal->resize_fd < 0)
		return error_set(error, -errno, "cannot watch the terminal: %s", strerror(errno));
	terminal->screen = newterm(NULL, out, in) ?: newterm("xterm", out, in);
	if (!terminal->screen) {
		close(terminal->resize_fd);
		return error_set(
			error, -ENOENT,
			"there is no description of this terminal; install ncurses-base, set TERMINFO, or use -b");
	}
	replace_handlers(SIG_DFL, restore_and_die);

	cbreak();
	noecho();
	nonl();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	terminal->colour =
		output.colour && has_colors() && start_color() == OK && use_default_colors() == OK;
	return 0;
}

void terminal_close(struct terminal *terminal)
{
	if (!terminal->screen)
		return;
	endwin();
	replace_handlers(restore_and_die, SIG_DFL);
	close(terminal->resize_fd);
	delscreen(terminal->screen);
	terminal->screen = NULL;
	setlocale(LC_CTYPE, "C");
}
