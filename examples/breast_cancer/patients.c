#include "examples/breast_cancer/patients.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool read_row(FILE *file, float features[COLUMNS], float *label) {
    char line[1024];
    if (fgets(line, sizeof line, file) == NULL)
        return false;
    char *end = line;
    for (int column = 0; column < COLUMNS; column++) {
        char *start = end;
        features[column] = strtof(start, &end);
        if (end == start || *end++ != ',' || !isfinite(features[column]))
            return false;
    }
    *label = *end == '1';
    return *end == '0' || *end == '1';
}

bool patients_read(const char *path, patients *out) {
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        perror(path);
        return false;
    }
    int line = 0;
    for (int training = 0, held_out = TRAINING; line < PATIENTS; line++) {
        int row = line % 5 == 4 ? held_out++ : training++;
        if (!read_row(file, out->features[row], &out->labels[row]))
            break;
    }
    (void)fclose(file);
    if (line < PATIENTS)
        (void)fprintf(stderr, "%s:%d: expected %d numbers and then 0 or 1\n", path, line + 1,
                      COLUMNS);
    return line == PATIENTS;
}

void patients_standardise(patients *data, int column) {
    double mean = 0;
    double variance = 0;
    for (int row = 0; row < TRAINING; row++)
        mean += (double)data->features[row][column] / TRAINING;
    for (int row = 0; row < TRAINING; row++)
        variance += pow(data->features[row][column] - mean, 2) / TRAINING;
    for (int row = 0; row < PATIENTS; row++)
        data->features[row][column] =
            (float)((data->features[row][column] - mean) / sqrt(variance));
}

static double probability(const model *trained, const float features[COLUMNS]) {
    double logit = trained->bias;
    for (int column = 0; column < COLUMNS; column++)
        logit += trained->weights[column] * features[column];
    return 1 / (1 + exp(-logit));
}

model model_train(const patients *data, int steps, double rate) {
    model trained = {0};
    for (int step = 0; step < steps; step++) {
        const model before = trained;
        for (int row = 0; row < TRAINING; row++) {
            double residual = probability(&before, data->features[row]) - data->labels[row];
            for (int column = 0; column < COLUMNS; column++)
                trained.weights[column] -= rate / TRAINING * residual * data->features[row][column];
            trained.bias -= rate / TRAINING * residual;
        }
    }
    return trained;
}

int model_score(const model *trained, const patients *data) {
    int correct = 0;
    for (int row = TRAINING; row < PATIENTS; row++)
        correct += (probability(trained, data->features[row]) > 0.5) == (data->labels[row] > 0.5F);
    return correct;
}

double model_distance(const model *a, const model *b) {
    double distance = fabs(a->bias - b->bias);
    for (int column = 0; column < COLUMNS; column++)
        distance = fmax(distance, fabs(a->weights[column] - b->weights[column]));
    return distance;
}
