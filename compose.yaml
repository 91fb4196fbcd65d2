# Three parties on a private network, and three people who use them. `make compose-demo` makes
# their keys and tells the story in examples/compose/demo.sh. At real sites, each organisation runs
# one of the three daemons on its own machine, and publishes its port.
#
# No volume is shared. A party's keys are in one and its sealed data in another.

x-hardened: &hardened
  image: ${COVEY_IMAGE:-covey}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]

x-party: &party
  <<: *hardened
  networks: [cluster]
  restart: unless-stopped
  stop_grace_period: 45s # longer than timeouts.drain

# Writes a party's config, which the party itself can only read:
#   docker compose run --rm p0-setup covey cluster add /etc/covey/cluster.yaml /dev/stdin
x-setup: &setup
  <<: *hardened
  profiles: [setup]
  network_mode: none
  healthcheck: { disable: true }

# A person's workstation:
#   docker compose exec analyst covey ls
x-person: &person
  <<: *hardened
  profiles: [people]
  networks: [cluster]
  command: [sleep, infinity]
  stop_signal: SIGKILL
  healthcheck: { disable: true }
  environment:
    COVEY_CLUSTER: /home/covey/cluster.yaml
    COVEY_IDENTITY: /home/covey/identity.pem

services:
  p0:
    <<: *party
    volumes: ["p0-keys:/etc/covey:ro", "p0-data:/var/lib/covey"]
  p1:
    <<: *party
    volumes: ["p1-keys:/etc/covey:ro", "p1-data:/var/lib/covey"]
  p2:
    <<: *party
    volumes: ["p2-keys:/etc/covey:ro", "p2-data:/var/lib/covey"]

  p0-setup:
    <<: *setup
    volumes: ["p0-keys:/etc/covey"]
  p1-setup:
    <<: *setup
    volumes: ["p1-keys:/etc/covey"]
  p2-setup:
    <<: *setup
    volumes: ["p2-keys:/etc/covey"]

  clinic-steward:
    <<: *person
    volumes: ["clinic-steward:/home/covey"]
  lab-steward:
    <<: *person
    volumes: ["lab-steward:/home/covey"]
  analyst:
    <<: *person
    volumes: ["analyst:/home/covey"]

networks:
  cluster:
    internal: true

volumes:
  p0-keys:
  p0-data:
  p1-keys:
  p1-data:
  p2-keys:
  p2-data:
  clinic-steward:
  lab-steward:
  analyst:
