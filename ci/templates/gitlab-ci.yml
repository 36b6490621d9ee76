include:
  - local: .gitlab/orangu.yml

# One pipeline for each change: the merge request's if it has one, or else the branch's.
workflow:
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

# The included jobs only join pipelines that other jobs start. So far this project has none, so these start them.
orangu-review:
  stage: test
orangu-base-report:
  stage: test
