#!/bin/sh
# The story that `make compose-demo` tells. A clinic and a lab hold different measurements of the
# same patients, and a helper with no data runs the third party. An analyst who sees none of it
# trains a model, and gets diagnoses from it.
#
# This script stands in for the mail between them, and carries only entries and the cluster file.
set -eu
cd "$(dirname "$0")/../.."

here=examples/compose
project=covey-demo-$$
people="clinic-steward lab-steward analyst"
PATIENCE=300 # seconds

if docker compose version >/dev/null 2>&1; then
    tool="docker compose"
elif command -v docker-compose >/dev/null; then
    tool=docker-compose
else
    echo "compose-demo: install Docker Compose" >&2
    exit 1
fi

# Compose talks a lot on standard error, so that is shown only after a failure.
compose() {
    $tool --project-name "$project" --file compose.yaml --profile people --profile setup "$@" \
        2>>"$mail/compose.log"
}

finish() {
    status=$?
    trap '' HUP INT TERM PIPE
    set +e
    if [ "$status" != 0 ]; then
        tail -n 20 "$mail/compose.log" >&2
        compose logs --no-color --tail 20 p0 p1 p2 >&2
        echo "compose-demo: FAILED" >&2
    fi
    compose down --volumes --remove-orphans --timeout 1 >/dev/null || {
        echo "compose-demo: could not remove the Compose project $project" >&2
        status=1
    }
    rm -rf "$mail"
    exit "$status"
}

chapter() {
    printf '\n== %s\n' "$*"
}

container() {
    docker ps --quiet --filter "label=com.docker.compose.project=$project" \
        --filter "label=com.docker.compose.service=$1"
}

inside() {
    id=$(container "$1")
    shift
    docker exec --interactive "$id" timeout "$PATIENCE" "$@"
}

show_command() {
    printf '%s$' "$1"
    shift
    for word; do
        case $word in
        *' '*) printf " '%s'" "$word" ;;
        *) printf ' %s' "$word" ;;
        esac
    done
    echo
} >&2

# Shows a person's command, and runs it at their workstation.
as() {
    show_command "$@"
    who=$1
    shift
    inside "$who" "$@" </dev/null
}

# The same for a party's operator, who may write its config.
operator() {
    show_command "$@"
    party=$1
    shift
    compose run --rm -T "$party-setup" "$@"
}

# Waits for the image's own health check to pass.
await_parties() {
    for party in p0 p1 p2; do
        # shellcheck disable=SC2016 # the container's shell reads it
        inside "$party" sh -c 'until "$@" >/dev/null 2>&1; do sleep 0.2; done' - \
            coveyd --config /etc/covey/coveyd.yaml --health </dev/null
    done
    echo "All three parties are serving."
}

# PARTY ORGANISATION [OPTION...]
found_site() {
    party=$1 organisation=$2
    shift 2
    operator "$party" covey init --site /etc/covey --data /var/lib/covey --name "$party" \
        --organisation "$organisation" --address "$party:7100" --listen 0.0.0.0:7100 "$@" \
        </dev/null >"$mail/$party.entry"
}

# PERSON [OPTION...]
make_identity() {
    person=$1
    shift
    as "$person" covey keygen --client "$person" --out identity.pem "$@" >"$mail/$person.entry"
    tar -C "$here/$person" -c . | inside "$person" tar -x --no-overwrite-dir
}

approve() {
    as "$1" covey pending
    as "$1" covey approve "$2"
}

mail=$(mktemp -d)
trap finish EXIT
trap 'exit 130' HUP INT TERM PIPE

chapter "Each site and each person makes a key, and sends only its public entry."
# shellcheck disable=SC2086 # several words
compose up --detach $people
found_site p0 helper
found_site p1 clinic --approver clinic-steward
found_site p2 lab --approver lab-steward
make_identity clinic-steward --organisation clinic
make_identity lab-steward --organisation lab
make_identity analyst
tar -c -C examples/breast_cancer train.mlir -C ../compose predict.mlir | inside analyst tar -x

chapter "The analyst joins the entries into the cluster file, and everyone gets a copy."
(cd "$mail" && tar -c ./*.entry) | inside analyst tar -x
as analyst covey cluster create cluster.yaml p0.entry p1.entry p2.entry clinic-steward.entry \
    lab-steward.entry analyst.entry
inside analyst cat cluster.yaml </dev/null >"$mail/cluster.yaml"
for party in p0 p1 p2; do
    operator "$party" tee /etc/covey/cluster.yaml <"$mail/cluster.yaml" >/dev/null
done
for person in clinic-steward lab-steward; do
    inside "$person" tee cluster.yaml <"$mail/cluster.yaml" >/dev/null
done
compose up --detach p0 p1 p2
await_parties

chapter "The owners put their data. Only its own party sees a table, and none the diagnoses."
as clinic-steward covey put clinic-columns p1:columns.npy
as clinic-steward covey put diagnoses secret:diagnoses.npy
as lab-steward covey put lab-columns p2:columns.npy

chapter "The analyst submits a training, which waits for both owners."
training=$(as analyst covey submit train.mlir @clinic-columns @lab-columns @diagnoses \
    public:steps.npy public:rate.npy --store weights,bias --purpose 'a model to diagnose tumours')
as analyst covey jobs

chapter "The owners look, and approve."
as clinic-steward covey show "$training"
approve clinic-steward "$training"
approve lab-steward "$training"
as analyst covey wait "$training"

chapter "The model stays shared. The analyst asks for a copy, and the lab says no."
as analyst covey ls
request=$(as analyst covey get weights --no-wait)
as lab-steward covey deny "$request" --reason 'the model stays shared'
as analyst covey wait "$request" 2>&1 | tee "$mail/refusal"
grep -q 'the model stays shared' "$mail/refusal"

chapter "Every answer tells a little about the model, so the owners allow three uses of it."
for person in clinic-steward lab-steward; do
    inside "$person" tee predict.mlir <"$here/predict.mlir" >/dev/null
    as "$person" covey grant predict.mlir @weights @bias secret --to analyst --uses 3 --expires 1d
done

chapter "The clinic's party restarts."
compose restart p1
await_parties

chapter "The analyst asks how likely eight new patients' tumours are to be benign."
as analyst covey run predict.mlir @weights @bias secret:patients.npy --cluster cluster.yaml \
    >"$mail/answer"
sed 1d "$mail/answer" | tr -s '[], ' '\n' | grep . | paste - "$here/expected.txt" | awk '
    BEGIN { print "on shares  JAX in the clear" }
    { printf "%9.4f  %.4f\n", $1, $2 }
    NF != 2 || $1 !~ /^-?[0-9]/ || ($1 - $2) ^ 2 > 0.005 ^ 2 { wrong = 1 }
    END { if (wrong || NR == 0) { print "They differ."; exit 1 } }'
printf '\ncompose-demo: passed\n'
