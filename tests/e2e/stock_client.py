"""Talks to a running cluster with nothing but grpcio, service.proto and the openssl command.

Usage: stock_client.py FOLDER GRAPH NAME,ADDRESS,CERTIFICATE_FILE...

FOLDER is what `covey init` wrote. GRAPH takes two int64 vectors of 4 elements, x and y, and an
int32 count, and does x = x * (x + y) that many times. Run it from the project's root.
"""

import hashlib
import os
import pathlib
import queue
import shutil
import struct
import subprocess
import sys

import grpc

sys.path.insert(0, "proto")
pb, services = grpc.protos_and_services("covey/v1/service.proto")
job_pb = grpc.protos("covey/v1/job.proto")
graph_pb = grpc.protos("covey/v1/graph.proto")
consent_pb = grpc.protos("covey/v1/consent.proto")

TIMEOUT = 50
X, Y, TURNS = [3, -7, 2**40, 0], [5, 11, 12345, -1], 3


def connect(identity_file, name, address, certificate_file):
    """The party's pinned certificate is the only root. One file holds our key and certificate."""
    identity = identity_file.read_bytes()
    credentials = grpc.ssl_channel_credentials(
        pathlib.Path(certificate_file).read_bytes(), identity, identity
    )
    options = [("grpc.ssl_target_name_override", name), ("grpc.enable_http_proxy", 0)]
    return services.DaemonStub(grpc.secure_channel(address, credentials, options))


def start(stub, header, graph):
    """Opens a Submit call. Returns the queue of its further requests, and its responses."""
    requests = queue.SimpleQueue()
    requests.put(pb.SubmitRequest(header=header))
    if graph:
        requests.put(pb.SubmitRequest(graph_chunk=graph))
    return requests, stub.Submit(iter(requests.get, None), timeout=TIMEOUT)


def header_for(request, graph):
    request.job_id = os.urandom(16)
    return pb.SubmitHeader(request=request, upload_id=os.urandom(16), graph_size=len(graph))


def submit(stubs, request, graph, elements):
    """Takes the bytes of each input, none of which is secret. Returns the job."""
    header = header_for(request, graph)
    calls = [start(stub, header, graph) for stub in stubs.values()]
    for requests, responses in calls:
        for index, piece in enumerate(next(responses).accepted.inputs):
            if piece.size > 0:
                chunk = pb.TensorChunk(index=index, data=elements[index])
                requests.put(pb.SubmitRequest(input_chunk=chunk))
    for _, responses in calls:
        assert next(responses).HasField("staged")
    for requests, _ in calls:
        requests.put(None)
    jobs = [list(responses)[-1].job for _, responses in calls]
    assert all(job.job_id == request.job_id for job in jobs), jobs
    return jobs[0]


def fetch(stub, job_id):
    """Returns one party's piece of the only result."""
    responses = list(stub.Wait(pb.WaitRequest(job_id=job_id, fetch=True), timeout=TIMEOUT))
    assert any(response.HasField("outcome") for response in responses), responses
    stub.Discard(pb.DiscardRequest(job_id=job_id), timeout=TIMEOUT)
    return b"".join(response.result_chunk.data for response in responses)


def approve(stubs, identity_file, job):
    approved = consent_pb.ApprovedJob(
        job_id=job.job_id, terms_digest=hashlib.sha256(job.terms).digest()
    )
    statement = consent_pb.Statement(
        ledger_id=job_pb.Terms.FromString(job.terms).ledger_id,
        signer=identity_file.stem,
        nonce=os.urandom(16),
        approval=consent_pb.Approval(jobs=[approved]),
    ).SerializeToString()
    signature = subprocess.check_output(
        ["openssl", "dgst", "-sha256", "-sign", identity_file],
        input=b"covey statement v1\0" + statement,
    )
    signed = consent_pb.SignedStatement(statement=statement, signature=signature)
    for call in [stub.Declare.future(signed, timeout=TIMEOUT) for stub in stubs.values()]:
        assert call.result().statement_id == hashlib.sha256(statement).digest()[:16]


def private(party, **fields):
    return job_pb.InputSpec(visibility={"kind": "KIND_PRIVATE", "party": party}, **fields)


def check_describe(stubs):
    for name, stub in stubs.items():
        answer = stub.Describe(pb.DescribeRequest(), timeout=TIMEOUT)
        assert answer.party == name, answer
        assert [peer.party for peer in answer.peers if peer.linked] == sorted(set(stubs) - {name})


def put_x(stubs):
    vector = graph_pb.GraphType(element="i64", dims=[4])
    request = job_pb.JobRequest(kind="KIND_PUT", inputs=[private("p0", type=vector)], stores=["x"])
    submit(stubs, request, b"", [struct.pack("<4q", *X)])


def submit_turns(stubs, graph):
    public = job_pb.InputSpec(visibility={"kind": "KIND_PUBLIC"})
    request = job_pb.JobRequest(inputs=[job_pb.InputSpec(stored="x"), private("p1"), public])
    return submit(stubs, request, graph, [b"", struct.pack("<4q", *Y), struct.pack("<i", TURNS)])


def check_result(stubs, job):
    shares = [struct.unpack("<4Q", fetch(stub, job.job_id)) for stub in stubs.values()]
    x = X
    for _ in range(TURNS):
        x = [a * (a + b) % 2**64 for a, b in zip(x, Y, strict=True)]
    assert [sum(column) % 2**64 for column in zip(*shares, strict=True)] == x, shares


def check_refusal(stub):
    requests, responses = start(stub, header_for(job_pb.JobRequest(), b"junk"), b"junk")
    assert next(responses).failure.code == job_pb.Failure.CODE_INPUT
    assert responses.code() == grpc.StatusCode.INVALID_ARGUMENT, responses.code()
    assert responses.details().startswith("p0: "), responses.details()
    requests.put(None)


def main(folder, graph_file, *parties):
    def stubs_of(name):
        identity_file = pathlib.Path(folder, f"{name}.pem")
        return {word.split(",")[0]: connect(identity_file, *word.split(",", 2)) for word in parties}

    analyst, owner = stubs_of("analyst"), stubs_of("op0")
    graph = pathlib.Path(graph_file).read_bytes()
    check_describe(analyst)
    put_x(owner)
    check_result(owner, submit_turns(owner, graph))
    if shutil.which("openssl"):
        job = submit_turns(analyst, graph)
        assert job.awaits == ["p0"], job
        approve(owner, pathlib.Path(folder, "op0.pem"), job)
        check_result(analyst, job)
    else:
        print("there is no openssl command, so nothing was signed")
    check_refusal(analyst["p0"])
    print("described, stored, computed and was refused as expected")


if __name__ == "__main__":
    main(*sys.argv[1:])
