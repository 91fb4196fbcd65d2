"""Talks to a running cluster with nothing but grpcio and service.proto.

Usage: stock_client.py IDENTITY GRAPH NAME,ADDRESS,CERTIFICATE_FILE...

GRAPH takes two int64 vectors of 4 elements, x and y, and an int32 count, and does
x = x * (x + y) that many times. Run it from the project's root.
"""

import os
import pathlib
import queue
import struct
import sys

import grpc

sys.path.insert(0, "proto")
pb, services = grpc.protos_and_services("covey/v1/service.proto")

TIMEOUT = 50


def connect(identity, name, address, certificate_file):
    """The party's pinned certificate is the only root. One file holds our key and certificate."""
    credentials = grpc.ssl_channel_credentials(
        pathlib.Path(certificate_file).read_bytes(), identity, identity
    )
    options = [("grpc.ssl_target_name_override", name), ("grpc.enable_http_proxy", 0)]
    return services.DaemonStub(grpc.secure_channel(address, credentials, options))


def start(stub, header, graph):
    """Opens a Run call. Returns the queue of its further requests, and its responses."""
    requests = queue.SimpleQueue()
    requests.put(pb.RunRequest(header=header))
    requests.put(pb.RunRequest(graph_chunk=graph))
    return requests, stub.Run(iter(requests.get, None), timeout=TIMEOUT)


def run(stubs, graph, inputs):
    """Takes (visibility, bytes) for each input. Returns each party's piece of the result."""
    header = pb.RunHeader(
        job_id=os.urandom(16),
        graph_size=len(graph),
        inputs=[pb.InputSpec(visibility=visibility) for visibility, _ in inputs],
    )
    calls = {name: start(stub, header, graph) for name, stub in stubs.items()}
    for requests, responses in calls.values():
        for index, piece in enumerate(next(responses).accepted.inputs):
            if piece.size > 0:
                chunk = pb.TensorChunk(index=index, data=inputs[index][1])
                requests.put(pb.RunRequest(input_chunk=chunk))
        requests.put(None)
    pieces = {}
    for name, (_, responses) in calls.items():
        *chunks, last = responses
        assert last.HasField("stats"), last
        pieces[name] = b"".join(response.result_chunk.data for response in chunks)
    return pieces


def check_describe(stubs):
    for name, stub in stubs.items():
        answer = stub.Describe(pb.DescribeRequest(), timeout=TIMEOUT)
        assert answer.party == name, answer
        assert [peer.party for peer in answer.peers if peer.linked] == sorted(set(stubs) - {name})


def check_job(stubs, graph):
    x, y, turns = [3, -7, 2**40, 0], [5, 11, 12345, -1], 3
    pieces = run(
        stubs,
        graph,
        [
            (pb.Visibility(kind="KIND_PRIVATE", party="p0"), struct.pack("<4q", *x)),
            (pb.Visibility(kind="KIND_PRIVATE", party="p1"), struct.pack("<4q", *y)),
            (pb.Visibility(kind="KIND_PUBLIC"), struct.pack("<i", turns)),
        ],
    )
    shares = [struct.unpack("<4Q", piece) for piece in pieces.values()]
    for _ in range(turns):
        x = [a * (a + b) % 2**64 for a, b in zip(x, y, strict=True)]
    assert [sum(column) % 2**64 for column in zip(*shares, strict=True)] == x, shares


def check_refusal(stub):
    requests, responses = start(stub, pb.RunHeader(job_id=os.urandom(16), graph_size=4), b"junk")
    assert next(responses).failure.code == pb.Failure.CODE_INPUT
    assert responses.code() == grpc.StatusCode.INVALID_ARGUMENT, responses.code()
    assert responses.details().startswith("p0: "), responses.details()
    requests.put(None)


def main(identity_file, graph_file, *parties):
    identity = pathlib.Path(identity_file).read_bytes()
    stubs = {party.split(",")[0]: connect(identity, *party.split(",", 2)) for party in parties}
    check_describe(stubs)
    check_job(stubs, pathlib.Path(graph_file).read_bytes())
    check_refusal(stubs["p0"])
    print("described, computed and was refused as expected")


if __name__ == "__main__":
    main(*sys.argv[1:])
