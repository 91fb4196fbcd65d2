/* Others' words stay words. */
#include <jansson.h>

#include "client/consent/json.h"
#include "client/consent/phrases.h"
#include "covey/v1/service.pb-c.h"
#include "tests/support/test.h"

static cv_page page;

static int free_page(void **state) {
    (void)state;
    cv_page_free(&page);
    return 0;
}

static void text_keeps_letters_and_loses_controls(void **state) {
    (void)state;
    assert_string_equal(cv_shown_text(&page, "Größe 病院 🏥"), "Größe 病院 🏥");
    assert_string_equal(cv_shown_text(&page, "a\x1b[2J\r\nb\x7f"), "a\\x1b[2J\\x0d\\x0ab\\x7f");
    assert_string_equal(cv_shown_text(&page, "\xc2\x9b"), "\\u{9b}");
    assert_string_equal(cv_shown_text(&page, "\xe2\x80\xaex\xe2\x80\xac"), "\\u{202e}x\\u{202c}");
    assert_string_equal(cv_shown_text(&page, "\xe2\x81\xa7\xe2\x81\xa9"), "\\u{2067}\\u{2069}");
    assert_string_equal(cv_shown_text(&page, "\xe2\x80\xa8\xd8\x9c"), "\\u{2028}\\u{61c}");
    assert_string_equal(cv_shown_text(&page, "\xf3\xa0\x81\x81"), "\\u{e0041}");
    assert_string_equal(cv_shown_text(&page, "\xc0\x8a\xe2\x80"), "\\xc0\\x8a\\xe2\\x80");
    assert_string_equal(cv_shown_text(&page, "\xed\xa0\x80"), "\\xed\\xa0\\x80");
}

static void a_name_is_one_word(void **state) {
    (void)state;
    assert_string_equal(cv_shown_name(&page, "ward-7/a_b.py"), "ward-7/a_b.py");
    assert_string_equal(cv_shown_name(&page, "p0 and \"p1\"\n"),
                        "p0\\x20and\\x20\\x22p1\\x22\\x0a");
    assert_string_equal(cv_shown_name(&page, "\xd1\x80"), "\\xd1\\x80");
    assert_string_equal(cv_shown_name(&page, ""), "(unnamed)");
}

static void every_quoted_line_has_its_bar_and_fits(void **state) {
    (void)state;
    assert_string_equal(cv_quoted(&page, 2, "a study"), "  | a study\n");
    assert_string_equal(cv_quoted(&page, 2, ""), "");
    for (int round = 0; round < 500; round++) {
        static const char *const pieces[] = {" ",    "      ", "word", "\n",
                                             "\x1b", "病",     "\xff", "x"};
        cv_page text = {0};
        for (uint64_t k = cv_test_random() % 200; k > 0; k--)
            cv_page_add(&text, "%s", pieces[cv_test_random() % CV_COUNT(pieces)]);
        const char *line = cv_quoted(&page, 4, cv_page_absorb(&page, &text));
        for (; *line != 0; line++) {
            assert_memory_equal(line, "    | ", 6);
            size_t columns = 0;
            for (; *line != '\n'; line++) {
                assert_true((uint8_t)*line >= ' ');
                columns += (uint8_t)*line < 0x80 ? 1 : (uint8_t)*line >= 0xc0 ? 2 : 0;
            }
            assert_in_range(columns, 6, 80);
        }
    }
}

static void shapes_and_names_are_in_plain_words(void **state) {
    (void)state;
    Covey__V1__GraphType type = COVEY__V1__GRAPH_TYPE__INIT;
    type.element = "f32";
    assert_string_equal(cv_say_shape(&page, &type), "1 number (tensor<f32>)");
    type.dims = (int64_t[]){569, 30};
    type.n_dims = 2;
    assert_string_equal(cv_say_shape(&page, &type),
                        "569 x 30 = 17070 numbers (tensor<569x30xf32>)");
    type.element = "\x1b[2J";
    assert_string_equal(cv_say_shape(&page, &type), "data of an unknown shape");
    assert_string_equal(cv_say_shape(&page, NULL), "data of an unknown shape");
    assert_string_equal(cv_say_names(&page, (char *[]){"a", "b", "c"}, 3), "a, b and c");
    assert_string_equal(cv_say_names(&page, NULL, 0), "nobody");
}

static void json_is_ascii_and_keeps_the_text(void **state) {
    (void)state;
    Covey__V1__AuditRecord record = COVEY__V1__AUDIT_RECORD__INIT;
    record.number = UINT64_MAX;
    record.text = "\"\x1b\xe2\x80\xa8";
    record.actor = "\xff";
    record.hash = (ProtobufCBinaryData){2, (uint8_t[]){0xab, 1}};
    cv_add_json_item(&page, 0, &record.base);
    cv_end_json_array(&page, 1);
    const char *text;
    assert_ok(cv_page_read(&page, &text));
    for (const char *at = text; *at != 0; at++)
        assert_true(*at == '\n' || (*at >= ' ' && *at <= '~'));
    json_t *array = json_loads(text, 0, NULL);
    const json_t *object = json_array_get(array, 0);
    assert_string_equal(json_string_value(json_object_get(object, "text")), record.text);
    assert_string_equal(json_string_value(json_object_get(object, "actor")), "\\xff");
    assert_string_equal(json_string_value(json_object_get(object, "hash")), "ab01");
    assert_true(json_integer_value(json_object_get(object, "number")) == INT64_MAX);
    json_decref(array);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_keeps_letters_and_loses_controls),
        cmocka_unit_test(a_name_is_one_word),
        cmocka_unit_test(every_quoted_line_has_its_bar_and_fits),
        cmocka_unit_test(shapes_and_names_are_in_plain_words),
        cmocka_unit_test(json_is_ascii_and_keeps_the_text),
    };
    return cmocka_run_group_tests(tests, NULL, free_page);
}
