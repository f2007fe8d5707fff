/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the workloads share. They are test programs: any failure ends them with a message. */
#ifndef BPFSCHED_TESTS_WORKLOAD_H
#define BPFSCHED_TESTS_WORKLOAD_H

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

static inline uint64_t read_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline uint64_t now_ns(void)
{
	return read_clock_ns(CLOCK_MONOTONIC);
}

static inline void sleep_until(uint64_t time_ns)
{
	const struct timespec time = { time_ns / NS_PER_S, time_ns % NS_PER_S };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
		;
}

static inline double parse_number(const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || value < 0)
		errx(2, "'%s' is not a number", text);
	return value;
}

static inline void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot move to CPU %d", cpu);
}

/* The stack is small, so that tens of thousands of threads fit in a guest. */
static inline pthread_t start_thread(void *(*body)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN + 32768);
	pthread_attr_setguardsize(&attributes, 0);
	errno = pthread_create(&thread, &attributes, body, argument);
	if (errno)
		err(1, "cannot start a thread");
	pthread_attr_destroy(&attributes);
	return thread;
}

/* The kernel's own account of the calling thread: the judge of our figures. */
struct account {
	unsigned long long runtime_ns;
	unsigned long long run_delay_ns;
	unsigned long long timeslices;
	long voluntary;
	long involuntary;
};

static inline struct account read_account(void)
{
	FILE *file = fopen("/proc/thread-self/schedstat", "r");
	struct account account;
	struct rusage usage;

	if (!file || fscanf(file, "%llu %llu %llu", &account.runtime_ns, &account.run_delay_ns,
			    &account.timeslices) != 3)
		err(1, "cannot read /proc/thread-self/schedstat");
	fclose(file);
	getrusage(RUSAGE_THREAD, &usage);
	account.voluntary = usage.ru_nvcsw;
	account.involuntary = usage.ru_nivcsw;
	return account;
}

/* One line of JSON on stdout: the calling thread's account since @start. */
static inline void print_account(const struct account *start)
{
	struct account end = read_account();

	dprintf(STDOUT_FILENO,
		"{\"pid\":%d,\"tid\":%d,\"runtime_ns\":%llu,\"run_delay_ns\":%llu,"
		"\"timeslices\":%llu,\"voluntary\":%ld,\"involuntary\":%ld}\n",
		getpid(), gettid(), end.runtime_ns - start->runtime_ns,
		end.run_delay_ns - start->run_delay_ns, end.timeslices - start->timeslices,
		end.voluntary - start->voluntary, end.involuntary - start->involuntary);
}

#define COMMON_OPTIONS "d:n:c:sr"
#define COMMON_HELP                                                                      \
	"  -d SECONDS  how long to run (default 10)\n"                                   \
	"  -n NAME     the task name, any bytes\n"                                       \
	"  -c CPU      run on this CPU alone\n"                                          \
	"  -s          print \"ready\" on stderr, then start on SIGUSR1\n"               \
	"  -r          at the end, print the kernel's account of each thread as JSON;\n" \
	"              with -s it counts from the start signal\n"

struct common_options {
	uint64_t duration_ns;
	bool await_signal;
	bool report;
};

#define COMMON_DEFAULTS                      \
	{                                    \
		.duration_ns = 10 * NS_PER_S \
	}

static inline sigset_t start_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	return set;
}

/* Call before any thread starts, for they inherit the name, the CPU and the signal mask. */
static inline void apply_common_option(struct common_options *options, int key, const char *help)
{
	const sigset_t signals = start_signal();

	switch (key) {
	case 'd':
		options->duration_ns = parse_number(optarg) * NS_PER_S;
		break;
	case 'n':
		prctl(PR_SET_NAME, optarg);
		break;
	case 'c':
		pin_to_cpu((int)parse_number(optarg));
		break;
	case 's':
		options->await_signal = true;
		sigprocmask(SIG_BLOCK, &signals, NULL);
		break;
	case 'r':
		options->report = true;
		break;
	default:
		errx(2, "usage: %s" COMMON_HELP, help);
	}
}

/* Where the calling thread's report counts from: its birth, or the wait for the start signal. */
static inline struct account open_account(const struct common_options *options)
{
	return options->report && options->await_signal ? read_account() : (struct account){ 0 };
}

/* Waits for the start signal if that was asked for, and returns the time at which to stop. */
static inline uint64_t await_start(const struct common_options *options)
{
	const struct timespec patience = { .tv_sec = 300 };
	const sigset_t signals = start_signal();

	if (options->await_signal) {
		fputs("ready\n", stderr);
		while (sigtimedwait(&signals, NULL, &patience) < 0)
			if (errno != EINTR)
				errx(1, "no start signal came");
	}
	return now_ns() + options->duration_ns;
}

#endif
