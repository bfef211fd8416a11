/* Prints through the library what `program_documents` in run.sh prints with the program.
 *
 * Usage: documents PATH... */

#include <gpuport.h>
#include <stdio.h>
#include <stdlib.h>

typedef char *render_function(const gpuport_verdict *, gpuport_error **);

static gpuport_error *error;

static void print(char *document) {
    if (error) {
        fprintf(stderr, "error: %s\n", gpuport_error_message(error));
        exit(1);
    }
    fputs(document, stdout);
    gpuport_string_free(document);
}

static int exit_status_of(gpuport_status status) {
    switch (status) {
    case GPUPORT_STATUS_READY:
        return 0;
    case GPUPORT_STATUS_LIMITED:
    case GPUPORT_STATUS_BROKEN:
        return 1;
    default:
        return 3;
    }
}

static void check(const gpuport_statement *statement, const gpuport_environment *environment,
                  render_function *render) {
    gpuport_verdict *verdict = gpuport_check(statement, environment, &error);
    print(render(verdict, &error));
    printf("exit %d\n", exit_status_of(gpuport_verdict_status(verdict)));
    gpuport_verdict_free(verdict);
}

/* Reads the file's bytes under the name that the program gives to its standard input. */
static gpuport_statement *read_in_memory(const char *path) {
    static char bytes[16 << 20];
    FILE *file = fopen(path, "rb");
    size_t length = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (!file || !feof(file)) {
        fprintf(stderr, "error: %s could not be read whole\n", path);
        exit(1);
    }
    fclose(file);
    return gpuport_read_bytes("-", bytes, length, &error);
}

int main(int argc, char **argv) {
    gpuport_environment *h100 = gpuport_environment_from_names("h100", "535.104.05", &error);
    gpuport_environment *sm_121 = gpuport_environment_from_cuda(12, 1, 13000, &error);
    gpuport_environment *gfx90a = gpuport_environment_from_names("gfx90a:xnack-", "6.3", &error);
    gpuport_environment *t4 = gpuport_environment_from_names("t4", NULL, &error);

    for (int i = 1; i < argc; i++) {
        printf("%s\n", argv[i]);

        gpuport_statement *statement = gpuport_read_path(argv[i], &error);
        check(statement, h100, gpuport_verdict_json);
        check(statement, sm_121, gpuport_verdict_json);
        check(statement, gfx90a, gpuport_verdict_json);
        check(statement, t4, gpuport_verdict_text);
        print(gpuport_support_json(statement, &error));
        gpuport_statement_free(statement);

        statement = read_in_memory(argv[i]);
        check(statement, t4, gpuport_verdict_json);
        gpuport_statement_free(statement);
    }

    gpuport_environment_free(h100);
    gpuport_environment_free(sm_121);
    gpuport_environment_free(gfx90a);
    gpuport_environment_free(t4);
    return 0;
}
