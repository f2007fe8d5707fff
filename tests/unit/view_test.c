// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/macros.h"
#include "base/text.h"
#include "view/bar.h"
#include "view/csv.h"
#include "view/fields.h"
#include "view/histogram.h"
#include "view/jsonl.h"
#include "view/table.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmocka.h>

struct task {
	const char *comm;
	int pid; /* 0: none */
	uint64_t count;
	uint64_t delay_ns;
	const char *cgroup;
};

static struct value get_pid(const void *row, size_t unused __attribute__((unused)))
{
	const struct task *task = row;

	return task->pid ? value_id(task->pid) : value_null();
}

static struct value get_share(const void *row, size_t whole)
{
	return value_percent(100.0 * ((const struct task *)row)->count / whole);
}

#define NUMBER(name) dimension_get_u64, offsetof(struct task, name)
#define STRING(name) dimension_get_string, offsetof(struct task, name)

static const struct dimension dimensions[] = {
	{ "comm", "Task", "Its name", DIMENSION_TEXT, STRING(comm) },
	{ "pid", "PID", "Its process", DIMENSION_ID, get_pid },
	{ "count", "Count", "Waits", DIMENSION_COUNT, NUMBER(count), .aliases = "switch,n" },
	{ "delay_ns", "Delay", "Their sum", DIMENSION_DURATION, NUMBER(delay_ns) },
	{ "cgroup", "Cgroup", "Its cgroup", DIMENSION_PATH, STRING(cgroup) },
	{ "share", "Share", "Of all waits", DIMENSION_PERCENT, get_share, 30, .group = "parts" },
	{ "tid", "TID", "Its thread", DIMENSION_ID, get_pid },
	{ "at_ns", "At", "When", DIMENSION_TIMESTAMP, NUMBER(delay_ns), .table_only = true },
};

static const struct view_exclusion exclusions[] = { { "tid", "needs --by thread" }, { 0 } };

static const struct view_spec spec = {
	dimensions, ARRAY_SIZE(dimensions), "comm,pid,tid,count,delay", "delay,tid,comm",
	exclusions,
};

static const struct task tasks[] = {
	{ "web", 30, 10, 1500, "/pods/0123456789abcdef/web" },
	{ "日本語", 0, 10, 2500000, "/" },
	{ "db", 7, 1, 812, NULL },
};
static const struct task total = { .count = 21, .delay_ns = 2502312 };

static struct view *open_view(struct view_request request)
{
	struct error error;
	struct view *view;

	assert_int_equal(view_new(&spec, &request, &view, &error), 0);
	return view;
}

static void assert_keys(const struct dimension_list *list, const char *expected)
{
	char keys[256] = "", *end = keys;

	for (size_t i = 0; i < list->count; i++)
		end += sprintf(end, "%s%s", i ? " " : "", list->items[i]->key);
	assert_string_equal(keys, expected);
}

static void assert_choice(const char *fields, const char *sort, const char *columns,
			  const char *keys)
{
	struct view *view = open_view((struct view_request){ VIEW_TABLE, fields, sort });

	assert_keys(&view->columns, columns);
	assert_keys(&view->sort_keys, keys);
	view_free(view);
}

static void assert_refused(const char *fields, const char *sort, const char *message)
{
	struct view_request request = { VIEW_TABLE, fields, sort };
	struct view *view = NULL;
	struct error error;

	assert_int_equal(view_new(&spec, &request, &view, &error), -EINVAL);
	assert_null(view);
	assert_string_equal(error.text, message);
}

/* Collects what is printed to its output. */
struct capture {
	struct output output;
	char *text;
	size_t size;
};

static void capture_begin(struct capture *capture, struct output output)
{
	capture->output = output;
	capture->output.width = output.width ?: OUTPUT_DEFAULT_WIDTH;
	capture->output.file = open_memstream(&capture->text, &capture->size);
	assert_non_null(capture->output.file);
}

static char *capture_end(struct capture *capture)
{
	assert_int_equal(fclose(capture->output.file), 0);
	return capture->text;
}

static void assert_text(char *text, const char *expected)
{
	assert_string_equal(text, expected);
	free(text);
}

static enum emphasis flag_slow(const void *row)
{
	return ((const struct task *)row)->delay_ns > 1000000 ? EMPHASIS_ALERT : EMPHASIS_NONE;
}

static int print_report(const struct output *output, struct view_request request,
			const struct task *array, size_t count, struct error *error)
{
	struct view *view = open_view(request);
	json_t *head = json_pack("{s:i}", "schema", 1), *tail = json_pack("{s:{}}", "health");
	struct view_rows rows;
	int err;

	assert_int_equal(view_arrange(view, array, count, sizeof(*array), &rows, error), 0);
	if (request.format == VIEW_TABLE) {
		err = table_print(output, &(struct table){ view, &rows, &total, flag_slow }, error);
	} else if (request.format == VIEW_JSON) {
		err = jsonl_write_report(output->file, view,
					 &(struct jsonl_report){ head, &rows, &total, tail },
					 error);
	} else {
		csv_write_header(output->file, view, NULL);
		err = csv_write_rows(output->file, view, NULL, &rows, error);
	}
	json_decref(head);
	json_decref(tail);
	free(rows.items);
	view_free(view);
	return err;
}

static char *render(struct output output, struct view_request request, const struct task *array,
		    size_t count)
{
	struct capture capture;
	struct error error;

	capture_begin(&capture, output);
	assert_int_equal(print_report(&capture.output, request, array, count, &error), 0);
	return capture_end(&capture);
}

static char *render_tasks(struct view_request request)
{
	return render((struct output){ 0 }, request, tasks, ARRAY_SIZE(tasks));
}

#define TEST(name) static void name(void **state __attribute__((unused)))

TEST(lists_are_read_as_users_type_them)
{
	assert_choice(NULL, NULL, "comm pid count delay_ns", "delay_ns comm");
	assert_choice(" Count ,COMM  delay_NS,,count,", NULL, "count comm delay_ns",
		      "delay_ns comm");
	assert_choice("comm", NULL, "comm", "delay_ns comm");
	assert_choice("+cgroup,+ share", NULL, "comm pid count delay_ns cgroup share",
		      "delay_ns comm");
}

TEST(a_sort_key_becomes_a_column_once)
{
	assert_choice("comm", "Switch,count n", "comm count", "count delay_ns comm");
	assert_choice("count,comm", "comm", "count comm", "comm delay_ns");
	assert_choice("comm", "+pid", "comm pid", "delay_ns comm pid");
}

TEST(wrong_names_are_refused)
{
	assert_refused(
		"comm,del", NULL,
		"unknown field 'del'; choose from comm, pid, count, delay, cgroup, share, at");
	assert_refused(
		"comm", "count_ns",
		"unknown sort key 'count_ns'; choose from comm, pid, count, delay, cgroup, share, at");
	assert_refused("TID", NULL, "field 'TID' needs --by thread");
	assert_refused(NULL, "tid", "sort key 'tid' needs --by thread");
	assert_refused(" , ", NULL, "the list of fields is empty; see --list-fields");
	assert_refused(NULL, "+", "the list of sort keys is empty; see --list-fields");
}

TEST(views_share_nothing)
{
	struct view *first = open_view((struct view_request){ .fields = "comm", .sort = "pid" });
	struct view *second = open_view((struct view_request){ .fields = "count" });

	assert_keys(&first->columns, "comm pid");
	view_free(first);
	assert_keys(&second->columns, "count");
	assert_keys(&second->sort_keys, "delay_ns comm");
	view_free(second);
}

TEST(each_type_sorts_its_own_way)
{
	static const char *const cases[][2] = {
		{ "delay", "comm,delay_ns\n日本語,2500000\nweb,1500\ndb,812\n" },
		{ "at", "comm,at_ns\ndb,812\nweb,1500\n日本語,2500000\n" },
		{ "pid", "comm,pid\ndb,7\nweb,30\n日本語,\n" },
		{ "comm", "comm\ndb\nweb\n日本語\n" },
		{ "share,comm", "comm,share\nweb,33.33\n日本語,33.33\ndb,3.33\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_text(render_tasks((struct view_request){ VIEW_CSV, "comm", cases[i][0] }),
			    cases[i][1]);
}

TEST(a_table_aligns_wide_characters)
{
	assert_text(render_tasks((struct view_request){ .has_top = true, .top = 2 }),
		    "Task    PID  Count    Delay\n"
		    "---------------------------\n"
		    "日本語    -     10  2.50 ms\n"
		    "web      30     10  1.50 us\n"
		    "(1 more row; --top 0 shows all)\n"
		    "---------------------------\n"
		    "TOTAL           21  2.50 ms\n");
}

TEST(names_lose_their_end_and_paths_their_start)
{
	const struct task task = { "x日本語日本語日本語", 1, 1, 1, "/pods/0123456789abcdef/web" };
	const struct view_request request = { .fields = "comm,cgroup,count" };
	char *text = render((struct output){ .width = 41, .unicode = true }, request, &task, 1);

	assert_non_null(strstr(text, "\nx日本語日本語日…  …56789abcdef/web      1\n"));
	free(text);
	text = render((struct output){ .width = 10 }, request, &task, 1);
	assert_non_null(strstr(text, "\nx日本語日本語..  ..789abcdef/web      1\n"));
	free(text);
}

TEST(colour_marks_rows)
{
	const struct view_request request = { .fields = "comm" };
	char *text = render((struct output){ .colour = true }, request, tasks, ARRAY_SIZE(tasks));

	assert_non_null(strstr(text, "\n\033[31m日本語\033[0m\nweb\n"));
	free(text);
}

TEST(colour_and_width_need_a_terminal)
{
	FILE *terminal = fdopen(posix_openpt(O_RDWR | O_NOCTTY), "w"), *file = tmpfile();

	assert_non_null(terminal);
	assert_int_equal(ioctl(fileno(terminal), TIOCSWINSZ, &(struct winsize){ 24, 132 }), 0);
	setenv("TERM", "xterm", 1);
	setenv("NO_COLOR", "", 1);
	setenv("LC_ALL", "en_GB.utf8", 1);
	assert_true(output_describe(terminal).colour);
	assert_int_equal(output_describe(terminal).width, 132);
	assert_false(output_describe(file).colour);
	assert_int_equal(output_describe(file).width, 100);
	assert_true(output_describe(file).unicode);

	setenv("NO_COLOR", "1", 1);
	setenv("LC_ALL", "C", 1);
	assert_false(output_describe(terminal).colour);
	assert_false(output_describe(terminal).unicode);
	fclose(terminal);
	fclose(file);
}

TEST(json_holds_every_available_dimension)
{
	assert_text(render_tasks((struct view_request){ VIEW_JSON, .has_top = true, .top = 1 }),
		    "{\"schema\":1,\"rows\":[{\"comm\":\"日本語\",\"pid\":null,\"count\":10,"
		    "\"delay_ns\":2500000,\"cgroup\":\"/\",\"parts\":{\"share\":33.33}}],"
		    "\"total\":{\"comm\":null,\"pid\":null,\"count\":21,\"delay_ns\":2502312,"
		    "\"cgroup\":null,\"parts\":{\"share\":70.0}},\"health\":{}}\n");
}

TEST(csv_quotes_and_defuses_text)
{
	const struct task odd[] = { { "a,\"b\"", .delay_ns = 4 },
				    { "=1+1", .delay_ns = 3 },
				    { "two\nlines", .delay_ns = 2 },
				    { "" } };

	assert_text(render((struct output){ 0 }, (struct view_request){ VIEW_CSV, "comm" }, odd,
			   ARRAY_SIZE(odd)),
		    "comm\n\"a,\"\"b\"\"\"\n'=1+1\ntwo\\x0alines\n\"\"\n");
}

TEST(csv_takes_leading_cells)
{
	struct view *view = open_view((struct view_request){ VIEW_CSV, "pid" });
	const void *item = &tasks[0];
	struct capture capture;
	struct error error;

	capture_begin(&capture, (struct output){ 0 });
	csv_write_header(capture.output.file, view, "end_ns");
	assert_int_equal(csv_write_rows(capture.output.file, view, "5",
					&(struct view_rows){ &item, 1 }, &error),
			 0);
	assert_text(capture_end(&capture), "end_ns,pid\n5,30\n");
	view_free(view);
}

TEST(any_bytes_leave_every_format_whole)
{
	static char names[2000][48];
	static struct task many[ARRAY_SIZE(names)];
	struct view_request request = { .fields = "comm,cgroup,count", .has_top = true };
	unsigned int seed = 1;
	char *text, *rest;
	size_t lines = 0;
	json_t *report;

	for (size_t i = 0; i < ARRAY_SIZE(many); i++) {
		for (size_t j = 0; j < i % sizeof(names[i]); j++)
			names[i][j] = (char)(1 + rand_r(&seed) % 255);
		many[i] = (struct task){ names[i], .cgroup = names[i] };
	}

	rest = text = render((struct output){ .unicode = true }, request, many, ARRAY_SIZE(many));
	assert_null(strchr(text, '\033'));
	for (char *line; *(line = strsep(&rest, "\n")); lines++)
		assert_int_equal(text_width(line), OUTPUT_DEFAULT_WIDTH);
	assert_int_equal(lines, ARRAY_SIZE(many) + 4);
	free(text);

	request = (struct view_request){ VIEW_JSON };
	text = render((struct output){ 0 }, request, many, ARRAY_SIZE(many));
	report = json_loads(text, 0, NULL);
	assert_int_equal(json_array_size(json_object_get(report, "rows")), ARRAY_SIZE(many));
	json_decref(report);
	free(text);

	text = render((struct output){ 0 }, (struct view_request){ 0 }, many, ARRAY_SIZE(many));
	assert_non_null(strstr(text, "\n(1980 more rows;"));
	free(text);
}

TEST(failed_writes_are_reported)
{
	signal(SIGPIPE, SIG_IGN);
	for (enum view_format format = VIEW_TABLE; format <= VIEW_CSV; format++) {
		struct output full = { fopen("/dev/full", "w"), 100 }, closed = full;
		const struct view_request request = { format };
		struct error error;
		int ends[2];

		assert_int_equal(print_report(&full, request, tasks, 3, &error), -ENOSPC);
		assert_non_null(strstr(error.text, "free some space"));
		fclose(full.file);

		assert_int_equal(pipe(ends), 0);
		close(ends[0]);
		closed.file = fdopen(ends[1], "w");
		assert_int_equal(print_report(&closed, request, tasks, 3, &error), -EPIPE);
		fclose(closed.file);
	}
}

TEST(fields_are_explained)
{
	const struct view_spec some = { dimensions + 2, 2 };
	struct capture capture;
	struct error error;

	capture_begin(&capture, (struct output){ .width = 10 });
	assert_int_equal(fields_print(&capture.output, &some, VIEW_TABLE, &error), 0);
	assert_text(capture_end(&capture), "Field  Unit   Also      Meaning\n"
					   "---------------------------------\n"
					   "count  count  switch,n  Waits\n"
					   "delay  ns     -         Their sum\n");
}

TEST(bars_have_eighths_or_hashes)
{
	char bar[BAR_SIZE(4)];

	assert_int_equal(bar_draw(bar, 4, 11.0 / 32, true), 2);
	assert_string_equal(bar, "█▍");
	assert_int_equal(bar_draw(bar, 4, 1e-9, true), 1);
	assert_string_equal(bar, "▏");
	assert_int_equal(bar_draw(bar, 4, 7, false), 4);
	assert_string_equal(bar, "####");
	assert_int_equal(bar_draw(bar, 4, 0, false), 0);
	assert_string_equal(bar, "");
}

TEST(a_histogram_keeps_its_shape)
{
	struct histogram_bin bins[12];
	struct capture capture;

	for (size_t i = 0; i < ARRAY_SIZE(bins); i++)
		bins[i] = (struct histogram_bin){ i * 100000, (i + 1) * 100000 };
	bins[0].count = 10;
	bins[2].count = 5;
	bins[10].count = 4;
	bins[11] = (struct histogram_bin){ 1100000, HISTOGRAM_OPEN_END, 1 };

	capture_begin(&capture, (struct output){ .width = 55 });
	histogram_print(&capture.output, NULL, bins, ARRAY_SIZE(bins));
	assert_text(capture_end(&capture),
		    "  Latency range      |      Count |    Pct | Histogram\n"
		    "  < 100 us           |         10 |  50.0% | ##########\n"
		    "  100 - 200 us       |          0 |   0.0% |\n"
		    "  200 - 300 us       |          5 |  25.0% | #####\n"
		    "  300 - 1000 us      |          0 |   0.0% |\n"
		    "  1 - 1.1 ms         |          4 |  20.0% | ####\n"
		    "  >= 1.1 ms          |          1 |   5.0% | #\n");
}

static bool has_pid(const void *row)
{
	return ((const struct task *)row)->pid;
}

static json_t *count_in_an_array(const void *row)
{
	return json_pack("[i]", (int)((const struct task *)row)->count);
}

static void rows_may_be_of_several_kinds(void **state __attribute__((unused)))
{
	static const struct dimension mixed[] = {
		{ "count", "N", "", DIMENSION_COUNT, NUMBER(count), .json = count_in_an_array,
		  .applies = has_pid },
		{ "cgroup", "Cgroup", "", DIMENSION_TEXT, STRING(cgroup), .narrowest = 20 },
	};
	const struct view_exclusion foreign[] = { { "p99", "is not ours" }, { 0 } };
	const struct view_spec mixed_spec = { mixed, 2, "count,cgroup", "", foreign, "cgroup" };
	const struct view_rows rows = { (const void *[]){ &tasks[0], &tasks[1] }, 2 };
	struct capture capture;
	struct error error;
	struct view *view;

	assert_int_equal(view_new(&mixed_spec, &(struct view_request){ 0 }, &view, &error), 0);
	capture_begin(&capture, (struct output){ .width = 10 });
	table_print(&capture.output, &(struct table){ view, &rows }, &error);
	jsonl_write(capture.output.file, jsonl_row(view, &tasks[0]), &error);
	jsonl_write(capture.output.file, jsonl_row(view, &tasks[1]), &error);
	assert_text(capture_end(&capture),
		    " N  Cgroup\n"
		    "------------------------\n"
		    "10  /pods/0123456789ab..\n"
		    "    /\n"
		    "{\"count\":[10],\"cgroup\":\"/pods/0123456789abcdef/web\"}\n"
		    "{\"cgroup\":\"/\"}\n");
	view_free(view);

	assert_int_equal(view_new(&mixed_spec, &(struct view_request){ VIEW_CSV }, &view, &error),
			 0);
	assert_keys(&view->columns, "cgroup");
	view_free(view);

	assert_int_equal(
		view_new(&mixed_spec, &(struct view_request){ .sort = "P99" }, &view, &error),
		-EINVAL);
	assert_string_equal(error.text, "sort key 'P99' is not ours");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_are_read_as_users_type_them),
		cmocka_unit_test(a_sort_key_becomes_a_column_once),
		cmocka_unit_test(wrong_names_are_refused),
		cmocka_unit_test(views_share_nothing),
		cmocka_unit_test(each_type_sorts_its_own_way),
		cmocka_unit_test(a_table_aligns_wide_characters),
		cmocka_unit_test(names_lose_their_end_and_paths_their_start),
		cmocka_unit_test(rows_may_be_of_several_kinds),
		cmocka_unit_test(colour_marks_rows),
		cmocka_unit_test(colour_and_width_need_a_terminal),
		cmocka_unit_test(json_holds_every_available_dimension),
		cmocka_unit_test(csv_quotes_and_defuses_text),
		cmocka_unit_test(csv_takes_leading_cells),
		cmocka_unit_test(any_bytes_leave_every_format_whole),
		cmocka_unit_test(failed_writes_are_reported),
		cmocka_unit_test(fields_are_explained),
		cmocka_unit_test(bars_have_eighths_or_hashes),
		cmocka_unit_test(a_histogram_keeps_its_shape),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
