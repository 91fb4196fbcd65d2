#include "client/command/desk.h"

#include <stdio.h>

cv_status cv_desk_open(cv_desk *desk) {
    CV_TRY(cv_target_connect(desk->command, &desk->target, &desk->cluster));
    return cv_inquiry_open(desk->cluster, desk->party, !desk->is_about_party, &desk->inquiry);
}

static cv_status print_page(cv_page *page, FILE *stream) {
    const char *text;
    CV_TRY(cv_page_read(page, &text));
    (void)fputs(text, stream);
    (void)fflush(stream);
    cv_page_free(page);
    return CV_OK;
}

cv_status cv_desk_flush(cv_desk *desk) {
    return print_page(&desk->page, stdout);
}

cv_status cv_desk_run(const cv_command *command, cv_words words,
                      cv_status (*work)(cv_desk *desk, cv_words words)) {
    cv_desk desk = {.command = command};
    cv_error first = {0};
    cv_error_keep(&first, work(&desk, words));
    cv_error_keep(&first, cv_desk_flush(&desk));
    cv_error_keep(&first, print_page(&desk.inquiry.notes, stderr));
    bool may_quote_others = desk.cluster != NULL;
    cv_inquiry_close(&desk.inquiry);
    cv_error_keep(&first, cv_status_import(covey_cluster_close(desk.cluster)));
    if (first.code != CV_OK)
        cv_set_message("%s",
                       may_quote_others ? cv_shown_text(&desk.page, first.message) : first.message);
    cv_page_free(&desk.page);
    return first.code;
}
