/* Says whether a file will run on a GPU and, if not, why.
 *
 * Usage: check PATH GPU [DRIVER]
 */

#include <gpuport.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4) {
        fputs("usage: check PATH GPU [DRIVER]\n", stderr);
        return 2;
    }
    const char *path = argv[1];
    const char *gpu = argv[2];
    const char *driver = argc == 4 ? argv[3] : NULL;

    gpuport_error *error = NULL;
    gpuport_statement *statement = gpuport_read_path(path, &error);
    gpuport_environment *environment = gpuport_environment_from_names(gpu, driver, &error);
    gpuport_verdict *verdict = gpuport_check(statement, environment, &error);
    char *text = gpuport_verdict_text(verdict, &error);

    if (error) {
        fprintf(stderr, "error: %s\n", gpuport_error_message(error));
    } else {
        fputs(text, stdout);
    }
    int is_ready = gpuport_verdict_status(verdict) == GPUPORT_STATUS_READY;

    gpuport_string_free(text);
    gpuport_verdict_free(verdict);
    gpuport_environment_free(environment);
    gpuport_statement_free(statement);
    gpuport_error_free(error);

    return is_ready ? 0 : 1;
}
