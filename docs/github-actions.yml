# Checks the kernels on a runner with no GPU and no display. Copy it to .github/workflows/.
name: kernels
on: [push, pull_request]
jobs:
  kernels:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: scripts/build --demo -DWARPGLASS_WINDOW=OFF
      - run: build/warpglass test --junit kernels.xml
      - run: build/warpglass stats matmul --size 100
      - run: build/warpglass check assets/examples/matmul.cu --timeout 60 --max-bank-conflicts 0 --junit homework.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: kernels
          path: '*.xml'
