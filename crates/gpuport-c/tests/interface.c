/* Calls the library as the header allows, with what a careless caller might pass.
 * It is both C99 and C++11, and runs in the repository's root with a folder for scratch files. */

#define _POSIX_C_SOURCE 200809L

#include <gpuport.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)

static const char PTX[] = ".version 7.0\n.target sm_80\n.address_size 64\n"
                          ".visible .entry k() { ret; }\n";

static void expect(int holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s\n", __FILE__, line, condition);
        exit(1);
    }
}

/* Whether the error has these words. It is freed, and the variable is made ready for another. */
static int says(gpuport_error **error, const char *words) {
    int has_words = strstr(gpuport_error_message(*error), words) != NULL;
    gpuport_error_free(*error);
    *error = NULL;
    return has_words;
}

/* Whether the string has these words. It is freed. */
static int has(char *string, const char *words) {
    int has_words = string && strstr(string, words);
    gpuport_string_free(string);
    return has_words;
}

static gpuport_statement *read_ptx(const char *name) {
    return gpuport_read_bytes(name, PTX, strlen(PTX), NULL);
}

/* Frees the statement and the environment, which the verdict must outlive. */
static gpuport_verdict *verdict_on(const char *gpu, gpuport_statement *statement) {
    gpuport_environment *environment = gpuport_environment_from_names(gpu, NULL, NULL);
    gpuport_verdict *verdict = gpuport_check(statement, environment, NULL);
    EXPECT(verdict != NULL);

    gpuport_environment_free(environment);
    gpuport_statement_free(statement);
    return verdict;
}

static gpuport_status status_on(const char *gpu, gpuport_statement *statement) {
    gpuport_verdict *verdict = verdict_on(gpu, statement);
    gpuport_status status = gpuport_verdict_status(verdict);
    gpuport_verdict_free(verdict);
    return status;
}

static void each_status_can_be_had(void) {
    gpuport_statement *in_part = gpuport_read_path("corpus/packages/forgotten-unit", NULL);
    gpuport_statement *cut_short = gpuport_read_bytes("k.zip", "PK\3\4", 4, NULL);

    EXPECT(status_on("h100", read_ptx("k.ptx")) == GPUPORT_STATUS_READY);
    EXPECT(status_on("h100", in_part) == GPUPORT_STATUS_LIMITED);
    EXPECT(status_on("t4", read_ptx("k.ptx")) == GPUPORT_STATUS_BROKEN);
    EXPECT(status_on("h100", cut_short) == GPUPORT_STATUS_UNKNOWN);
    EXPECT(status_on("mi300x", read_ptx("k.ptx")) == GPUPORT_STATUS_NOT_APPLICABLE);
}

static void zero_and_no_verdict_are_unknown(void) {
    EXPECT(GPUPORT_STATUS_UNKNOWN == 0);
    EXPECT(gpuport_verdict_status(NULL) == GPUPORT_STATUS_UNKNOWN);
}

static void a_null_argument_is_an_error_that_names_it(void) {
    gpuport_statement *statement = read_ptx("k.ptx");
    gpuport_environment *h100 = gpuport_environment_from_cuda(9, 0, 12040, NULL);
    gpuport_error *error = NULL;

    EXPECT(!gpuport_read_path(NULL, &error) && says(&error, "`path`"));
    EXPECT(!gpuport_read_bytes(NULL, PTX, 1, &error) && says(&error, "`name`"));
    EXPECT(!gpuport_read_bytes("k", NULL, 1, &error) && says(&error, "`bytes`"));
    EXPECT(!gpuport_support_json(NULL, &error) && says(&error, "`statement`"));
    EXPECT(!gpuport_environment_from_names(NULL, "580", &error) && says(&error, "`gpu`"));
    EXPECT(!gpuport_check(NULL, h100, &error) && says(&error, "`statement`"));
    EXPECT(!gpuport_check(statement, NULL, &error) && says(&error, "`environment`"));
    EXPECT(!gpuport_verdict_text(NULL, &error) && says(&error, "`verdict`"));
    EXPECT(!gpuport_verdict_json(NULL, &error) && says(&error, "`verdict`"));
    EXPECT(gpuport_pick_best(NULL, 1, h100, &error) == -1 && says(&error, "`candidates`"));
    EXPECT(gpuport_pick_best(&statement, 1, NULL, &error) == -1 && says(&error, "`environment`"));

    gpuport_environment_free(h100);
    gpuport_statement_free(statement);
}

static void null_can_be_freed(void) {
    gpuport_error_free(NULL);
    gpuport_statement_free(NULL);
    gpuport_environment_free(NULL);
    gpuport_verdict_free(NULL);
    gpuport_string_free(NULL);
}

static void no_bytes_hold_no_code(void) {
    gpuport_statement *empty = gpuport_read_bytes("", NULL, 0, NULL);
    EXPECT(status_on("h100", empty) == GPUPORT_STATUS_NOT_APPLICABLE);
}

static void a_length_of_minus_one_is_refused(void) {
    gpuport_error *error = NULL;
    EXPECT(!gpuport_read_bytes("k", PTX, (size_t)-1, &error) && says(&error, "length"));
}

static void what_is_not_found_is_named(void) {
    gpuport_error *error = NULL;
    EXPECT(!gpuport_read_path("no/such.so", &error) && says(&error, "no/such.so: "));
    EXPECT(!gpuport_environment_from_names("h1000", NULL, &error) && says(&error, "`h1000`"));
    EXPECT(!gpuport_environment_from_names("h100", "new", &error) && says(&error, "`new`"));
    EXPECT(!gpuport_environment_from_names("h100", "rocm6.3", &error) && says(&error, "rocm6.3"));
}

static void a_path_need_not_be_utf8(const char *folder) {
    char path[4096];
    snprintf(path, sizeof path, "%s/caf\xe9.ptx", folder);
    FILE *file = fopen(path, "w");
    EXPECT(file && fputs(PTX, file) >= 0 && fclose(file) == 0);

    EXPECT(status_on("h100", gpuport_read_path(path, NULL)) == GPUPORT_STATUS_READY);
}

static void a_name_that_is_not_utf8_is_shown_with_a_replacement(void) {
    gpuport_verdict *verdict = verdict_on("t4", read_ptx("caf\xe9.ptx"));
    EXPECT(has(gpuport_verdict_json(verdict, NULL), "caf\xef\xbf\xbd.ptx"));
    gpuport_verdict_free(verdict);
}

static void a_null_candidate_is_passed_over(void) {
    gpuport_statement *candidates[] = {NULL, read_ptx("k.ptx")};
    gpuport_environment *h100 = gpuport_environment_from_names("h100", "580", NULL);
    gpuport_error *error = NULL;

    EXPECT(gpuport_pick_best(candidates, 2, h100, NULL) == 1);
    EXPECT(gpuport_pick_best(candidates, 1, h100, &error) == -1 && says(&error, "no candidate"));
    EXPECT(gpuport_pick_best(NULL, 0, h100, &error) == -1 && says(&error, "no candidate"));

    gpuport_environment_free(h100);
    gpuport_statement_free(candidates[1]);
}

static void *render(void *verdict) {
    EXPECT(has(gpuport_verdict_text((const gpuport_verdict *)verdict, NULL), "ready"));
    return NULL;
}

static void threads_can_share_a_handle(void) {
    enum { COUNT = 4 };
    gpuport_verdict *verdict = verdict_on("h100", read_ptx("k.ptx"));

    pthread_t threads[COUNT];
    for (int i = 0; i < COUNT; i++) {
        EXPECT(pthread_create(&threads[i], NULL, render, verdict) == 0);
    }
    for (int i = 0; i < COUNT; i++) {
        EXPECT(pthread_join(threads[i], NULL) == 0);
    }
    gpuport_verdict_free(verdict);
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    const char *folder = argv[1];
    const char *version = argv[2];

    EXPECT(strcmp(gpuport_version(), version) == 0);
    each_status_can_be_had();
    zero_and_no_verdict_are_unknown();
    a_null_argument_is_an_error_that_names_it();
    null_can_be_freed();
    no_bytes_hold_no_code();
    a_length_of_minus_one_is_refused();
    what_is_not_found_is_named();
    a_path_need_not_be_utf8(folder);
    a_name_that_is_not_utf8_is_shown_with_a_replacement();
    a_null_candidate_is_passed_over();
    threads_can_share_a_handle();
    return 0;
}
