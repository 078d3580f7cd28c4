<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="warpglass on the simulator" tests="7" failures="4" errors="1">
    <testcase classname="=bo, b" name="Three numbers" time="0.000000"><failure message="Line 2 of the output is &#34;the mean is 7.000000&#34;, but should be &#34;the mean is 2.333333&#34;.&#10;">Line 2 of the output is &#34;the mean is 7.000000&#34;, but should be &#34;the mean is 2.333333&#34;.&#10;</failure></testcase>
    <testcase classname="=bo, b" name="Zanzibar" time="0.000000"><failure message="Line 2 of the output is &#34;xylophone is 63.000000&#34;, but should be &#34;xylophone is 5.250000&#34;.&#10;">Line 2 of the output is &#34;xylophone is 63.000000&#34;, but should be &#34;xylophone is 5.250000&#34;.&#10;</failure></testcase>
    <testcase classname="ann" name="Three numbers" time="0.000000"></testcase>
    <testcase classname="ann" name="Zanzibar" time="0.000000"></testcase>
    <testcase classname="big" name="it is graded" time="0.000000"><error message="a submission may have 500 sources and headers, of 16 MiB in all">a submission may have 500 sources and headers, of 16 MiB in all</error></testcase>
    <testcase classname="off" name="Three numbers" time="0.000000"><failure message="Line 2 of the output is &#34;the mean is 3.500000&#34;, but should be &#34;the mean is 2.333333&#34;.&#10;">Line 2 of the output is &#34;the mean is 3.500000&#34;, but should be &#34;the mean is 2.333333&#34;.&#10;</failure></testcase>
    <testcase classname="off" name="Zanzibar" time="0.000000"><failure message="Line 2 of the output is &#34;xylophone is 5.727273&#34;, but should be &#34;xylophone is 5.250000&#34;.&#10;">Line 2 of the output is &#34;xylophone is 5.727273&#34;, but should be &#34;xylophone is 5.250000&#34;.&#10;</failure></testcase>
  </testsuite>
</testsuites>
