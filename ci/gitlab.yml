# Include this file, then set ORANGU_MODEL or ORANGU_ENDPOINT, and a masked GITLAB_TOKEN with the api scope.
# ORANGU_SOURCE is the address of a copy of orangu's repository, and ORANGU_REF a version in it. With no source, the jobs
# run an orangu that is installed already. ORANGU_FLAGS go to `orangu ci`.
#
# Each job is in the stage .post, and GitLab makes no pipeline of such jobs alone. So they join the pipelines that your
# project has, for branches or for merge requests, and never start one that would decide a merge without your own jobs.
# A project with no other job must set `stage: test` for orangu-review.
.orangu:
  stage: .post
  needs: []
  image: golang:1.26
  variables:
    ORANGU_HOME: $CI_PROJECT_DIR/.orangu/home
  cache:
    - key: orangu-tools
      # orangu compares each restored analyser with its pin before it runs it.
      paths: [.orangu/programs, .orangu/home/data/models/ready, .orangu/home/data/analysers/ready]
      when: always
    - key: orangu-results-$CI_COMMIT_REF_SLUG-$CI_NODE_INDEX
      paths: [.orangu/home/data/cache]
      when: always
  before_script:
    # GitLab caches only inside the checkout, where a change could commit a program of its own.
    - if [ -n "$(git ls-files -- .orangu ':!.orangu/rules')" ]; then echo "The repository must not track .orangu, except .orangu/rules"; exit 2; fi
    - |
      if [ -n "${ORANGU_SOURCE:-}" ]; then
        ref=${ORANGU_REF:-main} source_dir=$(mktemp -d)
        if [ -n "${ORANGU_ENDPOINT+set}" ]; then engine=no; else engine=yes; fi
        # The job's token is offered to this server only, for a source that is not public.
        helper='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
        git -C "$source_dir" init --quiet
        git -C "$source_dir" -c "credential.$CI_SERVER_URL.helper=$helper" fetch --quiet --depth 1 -- "$ORANGU_SOURCE" "$ref"
        git -C "$source_dir" checkout --quiet FETCH_HEAD
        # Another orangu may pin other analysers, so those of the last one go with it.
        programs=$CI_PROJECT_DIR/.orangu/programs
        if ! ls -d "$programs/$(git -C "$source_dir" rev-parse HEAD)"-* >/dev/null 2>&1; then rm -rf "$programs" .orangu/home/data/analysers; fi
        installed=$(sh "$source_dir/ci/install.sh" "$ORANGU_SOURCE" "$ref" "$engine" "$programs")
        rm -rf "$source_dir"
        export PATH="$installed:$PATH"
      elif ! command -v orangu >/dev/null; then
        echo "orangu is not installed here. Install it, or set ORANGU_SOURCE to a copy of its repository."
        exit 2
      fi
  after_script: []
  services: []

orangu-review:
  extends: .orangu
  interruptible: true
  # Where a project has both kinds of pipeline, the two reviews of one commit take turns, and post nothing twice.
  resource_group: orangu-$CI_COMMIT_REF_SLUG
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  script:
    - orangu ci --time-limit 45m ${ORANGU_FLAGS:-}
  artifacts:
    when: always
    paths: [orangu-report]
    reports:
      codequality: orangu-report/gl-code-quality-report.json
      junit: orangu-report/junit.xml

# The Code Quality widget shows how a request's report differs from its target's, and nothing if the target has none.
# A review reports only on what a change brings, so the report to compare it with is an empty one.
orangu-base-report:
  stage: .post
  needs: []
  image: golang:1.26
  inherit:
    default: [tags]
  variables:
    GIT_STRATEGY: none
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - echo '[]' > orangu-base-report.json
  artifacts:
    reports:
      codequality: orangu-base-report.json

# A PDF of the open merge requests, in each scheduled pipeline.
orangu-open-requests:
  extends: .orangu
  allow_failure: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - orangu export pr -o open-requests.pdf
  artifacts:
    paths: [open-requests.pdf]
