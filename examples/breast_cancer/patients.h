/* The breast cancer data, and logistic regression on it in the clear. */
#ifndef EXAMPLES_BREAST_CANCER_PATIENTS_H
#define EXAMPLES_BREAST_CANCER_PATIENTS_H

#include <stdbool.h>

enum {
    PATIENTS = 569,
    HELD_OUT = PATIENTS / 5,
    TRAINING = PATIENTS - HELD_OUT,
    COLUMNS = 30,
};

/* The training rows come first. */
typedef struct patients {
    float features[PATIENTS][COLUMNS];
    float labels[PATIENTS];
} patients;

typedef struct model {
    double weights[COLUMNS], bias;
} model;

/* Holds out every fifth row. Says why on standard error if it fails. */
bool patients_read(const char *path, patients *out);

/* Gives a column mean 0 and variance 1 over the training rows. It needs no other column, so the
 * column's owner does it alone. */
void patients_standardise(patients *data, int column);

/* What train.py computes, in double precision. */
model model_train(const patients *data, int steps, double rate);

/* How many of the held-out rows the model labels correctly. */
int model_score(const model *trained, const patients *data);

/* The greatest difference between two models' parameters. */
double model_distance(const model *a, const model *b);

#endif
