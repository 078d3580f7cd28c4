# Runs all the tests, and then publishes what scripts/site writes. In the repository's settings, set
# Pages' source to GitHub Actions.
name: pages
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency: pages
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      # The sandbox of `grade` makes namespaces, which Docker otherwise forbids.
      options: --privileged
    steps:
      # Without git, the checkout would not be a repository, and the lint could not list its files.
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  publish:
    needs: test
    runs-on: ubuntu-latest
    # The wheel runs on any Linux whose glibc is about as new as this one's.
    container: debian:12
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - id: pages
        uses: actions/configure-pages@v5
      - run: scripts/setup --page && apt-get install -y --no-install-recommends jq python3-venv
      - run: scripts/site site "$ADDRESS"
        env:
          ADDRESS: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4
