# kcheck for a project of kernels on GitLab: copy this to .gitlab-ci.yml, and add a nightly pipeline schedule.
# It expects cases/, kcheck-baseline.yaml (which may start empty) and farm.yaml in the repository, the URL of
# a kcheck release's tarball in the variable KCHECK_PACKAGE, and a runner tagged "farm" that has kcheck and reaches the boards.
stages: [test, report]

change:
  stage: test
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - apt-get update
    - apt-get install -y ca-certificates curl ocl-icd-libopencl1 pocl-opencl-icd
    - curl -fsSL "$KCHECK_PACKAGE" | tar -xz --strip-components 1 -C /usr/local
  script:
    - kcheck run cases --device cpu --device mali-t860 --device powervr-g6230 --baseline kcheck-baseline.yaml --out kcheck-out
  artifacts:
    when: always
    paths: [kcheck-out]
    reports:
      junit: kcheck-out/junit.xml

# Never for merge requests: a case file can run commands, and this runner reaches the boards.
night:
  stage: test
  tags: [farm]
  resource_group: $DEVICE # Shards would share boards. Remove this where labgrid reserves them.
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  parallel:
    matrix:
      - DEVICE: [rk3399, orange-pi-5] # Names from farm.yaml.
        SHARD: ["1", "2"]
  script:
    - kcheck run cases --farm farm.yaml --device "$DEVICE" --shard "$SHARD/2" --time --baseline kcheck-baseline.yaml --out "shards/$DEVICE-$SHARD"
  artifacts:
    when: always
    paths: [shards]

report:
  stage: report
  tags: [farm]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  script:
    - kcheck report shards/* --baseline kcheck-baseline.yaml --out nightly
  artifacts:
    when: always
    paths: [nightly]
    reports:
      junit: nightly/junit.xml
