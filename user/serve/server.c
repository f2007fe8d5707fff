// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "serve/server.h"

#include "base/log.h"
#include "base/macros.h"
#include "base/text.h"
#include "capture/recorder.h"
#include "serve/event_metrics.h"
#include "serve/http.h"
#include "serve/own_metrics.h"
#include "serve/stream.h"
#include "serve/wait_metrics.h"

#include <malloc.h>

/* Far less than `record` takes: these are drained into memory, not to a disk or a pipe. */
#define RING_BYTES_PER_CPU (1 << 20)

/* Clients get libevent's default priority, which of two is the second. */
enum priority {
	PRIORITY_MEASURING,
	PRIORITY_CLIENTS,
	PRIORITY_COUNT,
};

enum duty {
	DUTY_STOP,
	DUTY_END,
	DUTY_INTERVAL,
	DUTY_COLLECT,
	DUTY_FOLLOW_CPUS,
	DUTY_RECORD,
	DUTY_COUNT,
};

struct watch {
	struct server *server;
	struct event *event;
	int (*handle)(struct server *server, struct error *error);
};

struct server {
	struct server_options *options;
	struct event_base *base;
	struct watch watches[DUTY_COUNT];
	struct http *http;
	struct live *live;
	struct ledger ledger;
	struct own_figures figures;
	/* Each of these three may be NULL. */
	struct pmu_counters *counters;
	struct stream *stream;
	struct recorder *recorder;
	/* What ended the loop. */
	int failure;
	struct error error;
};

static int end_on_failure(struct server *server, int err, const struct error *error)
{
	if (err && !server->failure) {
		server->failure = err;
		server->error = *error;
		event_base_loopbreak(server->base);
	}
	return err;
}

static int take_snapshot(struct server *server, struct error *error)
{
	struct snapshot *snapshot;
	int err = live_take(server->live, &snapshot, error);

	if (err)
		return err;
	if (ledger_add(&server->ledger, snapshot))
		err = error_no_memory(error);
	else if (server->stream)
		err = stream_add(server->stream, snapshot, error);
	snapshot_free(snapshot);
	if (server->counters)
		pmu_counters_read(server->counters);
	return err;
}

static int write_metrics(void *context, FILE *out)
{
	struct server *server = context;
	struct own_figures *figures = &server->figures;
	struct error error;

	if (end_on_failure(server, take_snapshot(server, &error), &error))
		return server->failure;
	figures->health = server->ledger.health;
	figures->cost = live_cost(server->live);
	figures->dropped_clients = http_dropped_clients(server->http);
	if (server->stream)
		figures->dropped_stream_records = stream_dropped(server->stream);
	if (server->recorder)
		figures->dropped_recorder_events = recorder_totals(server->recorder).dropped;

	wait_metrics_write(out, &server->ledger);
	own_metrics_write(out, figures);
	return server->counters
		       ? event_metrics_write(out, &server->options->events, server->counters)
		       : 0;
}

static int stop(struct server *server, struct error *error __attribute__((unused)))
{
	event_base_loopbreak(server->base);
	return 0;
}

static int end_interval(struct server *server, struct error *error)
{
	const int err = take_snapshot(server, error);

	/* An uncompressed answer takes megabytes, which malloc would keep. */
	malloc_trim(0);
	return err || !server->stream ? err : stream_end_interval(server->stream, error);
}

static int collect(struct server *server, struct error *error)
{
	if (target_has_exited(&server->options->target))
		return stop(server, error);
	return live_service(server->live, error);
}

static int follow_cpus(struct server *server, struct error *error __attribute__((unused)))
{
	pmu_counters_follow_cpus(server->counters);
	return 0;
}

/* A full disk costs the recording, and must not cost the metrics. */
static int record(struct server *server, struct error *error)
{
	if (recorder_service(server->recorder, error)) {
		server->figures.failed_recordings++;
		log_warning("%s", error->text);
	}
	return 0;
}

static void on_watch(evutil_socket_t fd __attribute__((unused)), short what __attribute__((unused)),
		     void *context)
{
	struct watch *watch = context;
	struct error error;

	end_on_failure(watch->server, watch->handle(watch->server, &error), &error);
}

static int start_watches(struct server *server, int stop_fd, struct error *error)
{
	const struct server_options *options = server->options;
	const struct {
		int (*handle)(struct server *server, struct error *error);
		int fd;
		uint64_t period_ns;
	} duties[DUTY_COUNT] = {
		[DUTY_STOP] = { stop, stop_fd },
		[DUTY_END] = { stop, -1, options->duration_ns },
		[DUTY_INTERVAL] = { end_interval, -1, options->interval_ns },
		[DUTY_COLLECT] = { collect, live_fd(server->live) },
		[DUTY_FOLLOW_CPUS] = { follow_cpus,
				       server->counters ? pmu_counters_fd(server->counters) : -1 },
		[DUTY_RECORD] = { record, server->recorder ? recorder_fd(server->recorder) : -1 },
	};

	for (size_t i = 0; i < DUTY_COUNT; i++) {
		const struct timespec time = clock_timespec(duties[i].period_ns);
		const struct timeval period = { time.tv_sec, time.tv_nsec / NS_PER_US };
		struct watch *watch = &server->watches[i];
		const int fd = duties[i].fd;

		if (fd < 0 && !duties[i].period_ns)
			continue;
		*watch = (struct watch){ .server = server, .handle = duties[i].handle };
		watch->event = event_new(server->base, fd, EV_PERSIST | (fd < 0 ? 0 : EV_READ),
					 on_watch, watch);
		if (!watch->event || event_priority_set(watch->event, PRIORITY_MEASURING) ||
		    event_add(watch->event, fd < 0 ? &period : NULL))
			return error_no_memory(error);
	}
	return 0;
}

static int finish(struct server *server, struct error *error)
{
	int err;

	live_stop(server->live);
	if (server->recorder) {
		recorder_stop(server->recorder);
		while (!recorder_is_drained(server->recorder))
			record(server, error);
	}
	if (!server->stream)
		return 0;
	err = end_interval(server, error) ?: stream_finish(server->stream, error);
	if (err != -ETIMEDOUT)
		return err;
	log_warning("%s", error->text);
	return 0;
}

int server_run(struct server *server, int stop_fd, struct error *error)
{
	const int err = start_watches(server, stop_fd, error);

	if (err)
		return err;
	if (event_base_dispatch(server->base) < 0)
		return error_set(error, -errno, "cannot wait for events: %s", strerror(errno));
	if (!server->failure)
		return finish(server, error);
	*error = server->error;
	return server->failure;
}

/* After each client's turn it looks again for a signal or for measuring to be done. */
static int open_loop(struct server *server, struct error *error)
{
	struct event_config *config = event_config_new();

	if (!config)
		return error_no_memory(error);
	event_config_set_max_dispatch_interval(config, NULL, 1, PRIORITY_CLIENTS);
	server->base = event_base_new_with_config(config);
	event_config_free(config);
	if (!server->base || event_base_priority_init(server->base, PRIORITY_COUNT))
		return error_set(error, -errno, "cannot make an event loop: %s", strerror(errno));
	return 0;
}

static int open_http(struct server *server, struct error *error)
{
	const struct http_options options = {
		.client_timeout_ns = server->options->client_timeout_ns,
		.write_metrics = write_metrics,
		.context = server,
	};
	const int fd = address_listen(&server->options->address, error);

	return fd < 0 ? fd : http_open(server->base, fd, &options, &server->http, error);
}

static int on_slow_wait(void *context, const struct slow_wait *wait, struct error *error)
{
	struct server *server = context;

	return stream_add_slow_wait(server->stream, wait, error);
}

static int open_live(struct server *server, struct error *error)
{
	const struct live_options options = {
		.target = &server->options->target,
		.by = BY_CGROUP,
		.causes = true,
		.cgroup_culprits = true,
		.plain_open_waits = !server->stream,
		/* This is how the ledger tells an idle cgroup from one that is gone. */
		.keep_idle = true,
		.max_threads = server->options->max_threads,
		.slower_than_ns = server->options->slower_than_ns,
		.slow_wait = on_slow_wait,
		.context = server,
		.capture = { .is_on = server->options->flight.trigger_ns,
			     .ring_bytes = RING_BYTES_PER_CPU },
	};

	return live_open(&options, &server->live, error);
}

static int open_counters(struct server *server, struct error *error)
{
	const struct pmu_counters_options options = {
		.events = &server->options->events,
		.scope.target = &server->options->target,
	};
	const int err = pmu_counters_open(&options, &server->counters, error);

	if (!err)
		pmu_counters_start(server->counters);
	return err;
}

static void on_saved(void *context, const struct flight_saved *saved)
{
	struct server *server = context;
	const struct flight_options *flight = &server->options->flight;

	server->figures.recordings++;
	flight->saved(flight->context, saved);
}

static int open_recorder(struct server *server, struct error *error)
{
	struct flight_options flight = server->options->flight;
	const struct recorder_options options = { .target = &server->options->target,
						  .flight = &flight,
						  .live = server->live };
	/* The slash makes it a folder, whether or not it exists yet. */
	char *folder = text_format_new("%s/", flight.path ?: ".");
	int err;

	if (!folder)
		return error_no_memory(error);
	flight.path = folder;
	flight.adopt_files = true;
	flight.saved = on_saved;
	flight.context = server;
	err = recorder_open(&options, &server->recorder, error);
	free(folder);
	return err ?: recorder_start(server->recorder, error);
}

static int open_parts(struct server *server, struct error *error)
{
	const struct server_options *options = server->options;
	int err = open_loop(server, error) ?: open_http(server, error);

	if (!err && options->stream_path)
		err = stream_open(server->base, options->stream_path, &server->stream, error);
	if (!err && options->events.count)
		err = open_counters(server, error);
	err = err ?: open_live(server, error);
	if (!err && options->flight.trigger_ns)
		err = open_recorder(server, error);
	return err || !server->stream ? err : stream_start(server->stream, error);
}

int server_open(struct server_options *options, struct server **result, struct error *error)
{
	struct server *server = calloc(1, sizeof(*server));
	int err;

	if (!server)
		return error_no_memory(error);
	server->options = options;
	server->ledger.max_cgroups = options->max_cgroups;
	server->ledger.expiry_ns = options->expiry_ns;
	server->figures.started_unix_ns = clock_read_ns(CLOCK_REALTIME);
	err = open_parts(server, error);
	if (err)
		server_free(server);
	else
		*result = server;
	return err;
}

void server_free(struct server *server)
{
	if (!server)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(server->watches); i++)
		if (server->watches[i].event)
			event_free(server->watches[i].event);
	http_free(server->http);
	stream_free(server->stream);
	recorder_free(server->recorder);
	pmu_counters_free(server->counters);
	live_free(server->live);
	ledger_release(&server->ledger);
	if (server->base)
		event_base_free(server->base);
	free(server);
}
