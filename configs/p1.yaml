# One party's daemon: coveyd --config p1.yaml
# Relative paths start at this file's folder. `covey init DIR` writes the files named here.

party: p1              # a name in the cluster file
cluster: cluster.yaml  # the same file at every party and client
identity: p1.key       # this party's private key and certificate
data: p1.data
storage_key: p1.storage.key
approvers: [op1]

# p0.yaml shows the optional keys.
