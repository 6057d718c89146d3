name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python tools/run.py lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        bpy: ["4.2", "4.5", "5.3"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.bpy == '5.3' && '3.13' || '3.11' }}
      - name: Install what the bpy wheel loads
        if: runner.os == 'Linux'
        run: >
          sudo apt-get update && sudo apt-get install
          libxi6 libxxf86vm1 libxfixes3 libxrender1 libxkbcommon0 libsm6 libgl1 libegl1
      - run: python tools/run.py test --bpy ${{ matrix.bpy }}
      - run: python tools/run.py zip --bpy ${{ matrix.bpy }}
      - uses: actions/upload-artifact@v4
        if: runner.os == 'Linux' && matrix.bpy == '4.2'
        with:
          name: shadow_reach
          path: dist/shadow_reach.zip
