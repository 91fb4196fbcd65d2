/* A graph for Graphviz. A loop or a branch is a box around its ops; any other op's body is left
 * out. A node is named by its block's number and its place there. */
#include <stdlib.h>

#include "client/profile/forecast.h"

typedef struct drawing {
    const cv_forecast_setup *setup;
    cv_op_forecast *ops; /* sorted by address */
    size_t op_count;
    size_t numbers[CV_MAX_NESTING + 2]; /* of the open blocks, by depth */
    size_t block_count;
    cv_bytes *out;
} drawing;

static int by_address(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const cv_op_forecast *)left)->op;
    uintptr_t b = (uintptr_t)((const cv_op_forecast *)right)->op;
    return a < b ? -1 : a > b;
}

static uint64_t bytes_of(const drawing *self, const cv_op *op) {
    const cv_op_forecast *found =
        bsearch(&(cv_op_forecast){.op = op}, self->ops, self->op_count, sizeof *found, by_address);
    return found != NULL ? found->bytes : 0;
}

/* An op's results share the node of the first. */
static cv_status put_name(const drawing *self, const cv_value *value) {
    return cv_bytes_printf(self->out, "v%zu_%zu", self->numbers[value->block->depth],
                           value->op != NULL ? value->op->results.at[0]->slot : value->slot);
}

static cv_status put_edge(const drawing *self, const cv_value *from, const cv_value *to,
                          const char *style) {
    CV_TRY(put_name(self, from));
    CV_TRY(cv_bytes_printf(self->out, " -> "));
    CV_TRY(put_name(self, to));
    return cv_bytes_printf(self->out, "%s;\n", style);
}

/* Leaves the label open. */
static cv_status start_node(const drawing *self, const cv_value *value, const char *shape) {
    cv_visibility visibility = value->visibility;
    bool is_private = cv_is_private(visibility), is_secret = visibility == CV_SECRET;
    CV_TRY(put_name(self, value));
    return cv_bytes_printf(self->out, " [shape=%s, fillcolor=%s, label=\"%s %s\\n", shape,
                           is_private  ? "lightyellow"
                           : is_secret ? "lightblue"
                                       : "white",
                           is_private  ? self->setup->party_names[visibility]
                           : is_secret ? "secret"
                                       : "public",
                           cv_type_name(&value->type).text);
}

static cv_status put_place(const drawing *self, const cv_op *op) {
    cv_place_text place = cv_place_name(op->location.file, op->location.line);
    for (const char *at = place.text; at[0] != 0; at++) {
        const char *escape = at[0] == '"' || at[0] == '\\' ? "\\" : "";
        CV_TRY(cv_bytes_printf(self->out, "%s%c%s", escape, at[0], at[0] == '&' ? "amp;" : ""));
    }
    return CV_OK;
}

static cv_status put_block(drawing *self, const cv_block *block);

static cv_status put_region(drawing *self, const cv_op *op, size_t index) {
    const cv_block *region = op->regions[index];
    const char *role = op->code == CV_OP_CASE ? "branch" : index == 0 ? "condition" : "body";
    CV_TRY(cv_bytes_printf(self->out, "subgraph cluster_%zu {\nlabel=\"%s\";\n", self->block_count,
                           role));
    CV_TRY(put_block(self, region));
    CV_TRY(cv_bytes_printf(self->out, "}\n"));
    for (size_t i = 0; i < region->results.count; i++)
        CV_TRY(put_edge(self, region->results.at[i], op->results.at[0], " [style=dashed]"));
    return CV_OK;
}

static cv_status put_op(drawing *self, const cv_op *op) {
    if (op->results.count == 0)
        return CV_OK;
    const cv_value *node = op->results.at[0];
    uint64_t bytes = bytes_of(self, op);
    CV_TRY(start_node(self, node, "box"));
    CV_TRY(cv_bytes_printf(self->out, "%s%s%s\\n", cv_opcode_name(op->code), bytes > 0 ? ", " : "",
                           bytes > 0 ? cv_amount_of_bytes((double)bytes).text : ""));
    CV_TRY(put_place(self, op));
    CV_TRY(cv_bytes_printf(self->out, "\"];\n"));
    for (size_t i = 0; i < op->operands.count; i++)
        CV_TRY(put_edge(self, op->operands.at[i], node, ""));
    bool is_opened = op->code == CV_OP_WHILE || op->code == CV_OP_CASE;
    for (size_t i = 0; is_opened && i < op->region_count; i++)
        CV_TRY(put_region(self, op, i));
    for (size_t i = 0; !is_opened && i < op->captures.count; i++)
        CV_TRY(put_edge(self, op->captures.at[i], node, ""));
    return CV_OK;
}

static cv_status put_block(drawing *self, const cv_block *block) {
    self->numbers[block->depth] = self->block_count++;
    for (size_t i = 0; i < block->arguments.count; i++) {
        CV_TRY(start_node(self, block->arguments.at[i], "ellipse"));
        CV_TRY(cv_bytes_printf(self->out, "%s %zu\"];\n",
                               block->parent == NULL ? "argument" : "carried value", i));
    }
    for (size_t i = 0; i < block->op_count; i++)
        CV_TRY(put_op(self, block->ops[i]));
    return CV_OK;
}

static cv_status put_graph(drawing *self) {
    const cv_block *main = self->setup->graph->main;
    CV_TRY(cv_bytes_printf(self->out, "digraph program {\nnode [style=filled];\n"));
    CV_TRY(put_block(self, main));
    for (size_t i = 0; i < main->results.count; i++) {
        CV_TRY(cv_bytes_printf(self->out, "r%zu [label=\"result %zu\"];\n", i, i));
        CV_TRY(put_name(self, main->results.at[i]));
        CV_TRY(cv_bytes_printf(self->out, " -> r%zu;\n", i));
    }
    return cv_bytes_printf(self->out, "}\n");
}

cv_status cv_forecast_draw(const cv_forecast *forecast, const cv_forecast_setup *setup,
                           cv_bytes *out) {
    drawing self = {setup, calloc(forecast->op_count + 1, sizeof *self.ops), forecast->op_count,
                    .out = out};
    CV_REQUIRE_MEMORY(self.ops);
    for (size_t i = 0; i < self.op_count; i++)
        self.ops[i] = forecast->ops[i];
    qsort(self.ops, self.op_count, sizeof *self.ops, by_address);
    cv_status status = put_graph(&self);
    free(self.ops);
    return status;
}
