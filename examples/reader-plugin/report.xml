<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="support-bot" timestamp="2026-11-02T09:14:13+01:00" tests="4">
    <testcase classname="test_policy" name="test_refund_window" time="1.25">
      <system-out>You have 30 days.</system-out>
    </testcase>
    <testcase classname="test_policy" name="test_warranty" time="0.83">
      <failure message="assert 'two years' in 'It is covered for one year.'"/>
    </testcase>
    <testcase classname="test_orders" name="test_tracking" time="30.0">
      <error message="TimeoutError: no reply within 30 s"/>
    </testcase>
    <testcase classname="test_orders" name="test_gift_cards" time="0">
      <skipped message="Not launched yet"/>
    </testcase>
  </testsuite>
</testsuites>
