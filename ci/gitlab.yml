# Include this file, then set ORANGU_SOURCE (orangu's git URL), ORANGU_MODEL or
# ORANGU_ENDPOINT, and a masked GITLAB_TOKEN with the api scope.
.orangu:
  image: golang:1.26
  variables:
    ORANGU_REF: main
    ORANGU_HOME: $CI_PROJECT_DIR/.orangu/home
  cache:
    - key: orangu-tools
      paths: [.orangu/programs, .orangu/home/data/models/ready]
      when: always
    - key: orangu-results-$CI_MERGE_REQUEST_IID-$CI_NODE_INDEX
      paths: [.orangu/home/data/cache]
      when: always
  before_script:
    # GitLab caches only inside the checkout, where a change could commit a program of its own.
    - if [ -n "$(git ls-files -- .orangu ':!.orangu/rules')" ]; then echo "The repository must not track .orangu, except .orangu/rules"; exit 2; fi
    - source_dir=$(mktemp -d)
    - git clone --quiet --depth 1 --branch "$ORANGU_REF" "$ORANGU_SOURCE" "$source_dir"
    - prefix="$CI_PROJECT_DIR/.orangu/programs/$(git -C "$source_dir" rev-parse HEAD)"
    - if [ ! -x "$prefix/bin/orangu" ]; then rm -rf .orangu/programs; make -C "$source_dir" install CPU=portable PREFIX="$prefix"; fi
    - export PATH="$prefix/bin:$PATH"

orangu-review:
  extends: .orangu
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - orangu ci --time-limit 45m
  artifacts:
    when: always
    paths: [orangu-report]
    reports:
      codequality: orangu-report/gl-code-quality-report.json
      junit: orangu-report/junit.xml

orangu-open-requests:
  extends: .orangu
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - orangu export pr -o open-requests.pdf
  artifacts:
    paths: [open-requests.pdf]
