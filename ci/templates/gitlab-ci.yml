# kcheck on GitLab: copy this to .gitlab-ci.yml, keep the jobs that you need, and add a nightly pipeline schedule.
# Each expects kcheck-baseline.yaml, which may start empty. `program` checks whatever command you give it.
# `change` expects cases/. `night` also expects farm.yaml, and a runner tagged "farm" that has kcheck and reaches the boards.
stages: [test, report]

variables:
  # Your release's .tar.xz or .tar.gz.
  KCHECK_PACKAGE: https://example.com/kcheck-linux-x86_64.tar.xz

.each-change:
  stage: test
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - apt-get update
    - apt-get install -y ca-certificates curl xz-utils ocl-icd-libopencl1 pocl-opencl-icd
    - curl -fsSL "$KCHECK_PACKAGE" -o /tmp/kcheck.tar
    - tar -xf /tmp/kcheck.tar --strip-components 1 -C /usr/local

program:
  extends: .each-change
  script:
    - apt-get install -y build-essential cmake ocl-icd-opencl-dev
    - cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build # Your own build.
    - kcheck run --device mali-g52 --device adreno-750 --baseline kcheck-baseline.yaml --out kcheck-program -- ctest --test-dir build
  artifacts:
    when: always
    paths: [kcheck-program] # With findings.sarif.
    reports:
      junit: kcheck-program/junit.xml

change:
  extends: .each-change
  script:
    - kcheck run cases --device cpu --device mali-t860 --device powervr-g6230 --baseline kcheck-baseline.yaml --out kcheck-out
  artifacts:
    when: always
    paths: [kcheck-out]
    reports:
      junit: kcheck-out/junit.xml

# A case file can run commands, and this runner reaches the boards. A merge request can edit the rule below, so
# restrict the runner itself: mark it as protected, so that it takes jobs of protected branches alone.
night:
  stage: test
  tags: [farm]
  timeout: 12h # The runner's own maximum must allow it.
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
