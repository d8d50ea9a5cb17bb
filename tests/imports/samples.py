"""A small file of each format, all made up. In each, the jobs that ran add up to `GPU_HOURS`."""

# ruff: noqa: E501
import json

GPU_HOURS = 10
SACCT_HEADER = (
    "JobID|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|ElapsedRaw|TimelimitRaw|NNodes|ReqTRES|AllocTRES"
)
DAY = 1_710_460_800  # 2024-03-15


def _sacct_job(number, start, elapsed, gpus):
    tres = [{"type": "cpu", "name": "", "count": 4}, {"type": "gres", "name": "gpu", "count": gpus}]
    limit = {"set": True, "infinite": False, "number": 240}
    time = {"submission": DAY, "start": start, "end": start and start + elapsed, "elapsed": elapsed, "limit": limit}
    tres = {"allocated": tres if start else [], "requested": tres}
    return {"account": "bio", "job_id": number, "user": "ann", "time": time, "tres": tres, "steps": [{"time": {}}]}


def _attempt(start, end, *servers):
    detail = [{"ip": f"m{index}", "gpus": [f"gpu{n}" for n in range(gpus)]} for index, gpus in enumerate(servers)]
    return {
        "start_time": start and f"2024-03-15 {start}:00",
        "end_time": end and f"2024-03-15 {end}:00",
        "detail": detail,
    }


def _philly_job(name, *attempts):
    return {"status": "Pass", "vc": "v1", "jobid": name, "attempts": attempts, "submitted_time": "2024-03-15 00:00:00"}


def series(name, value, at=DAY + 86_400, **labels):
    return {"metric": {"__name__": name, **labels}, "value": [at, str(value)]}


def answer(*result):
    return json.dumps({"status": "success", "data": {"resultType": "vector", "result": result}}, indent=1)


def pod_series(pod, start, end, gpus, **more):
    own = {"namespace": "bio", "pod": pod, "uid": f"uid-{pod}"}
    times = {"kube_pod_created": DAY, "kube_pod_start_time": start, "kube_pod_completion_time": end}
    return [
        *(series(name, time, **own) for name, time in times.items() if time),
        series("kube_pod_container_resource_requests", gpus, container="main", resource="nvidia_com_gpu", **own),
        series("kube_pod_info", 1, **own, **more),
    ]


SAMPLES = {
    "sacct": f"""{SACCT_HEADER}
11|ann|bio|gpu|normal|COMPLETED|2024-03-15T00:00:00|2024-03-15T00:00:00|2024-03-15T00:01:00|2024-03-15T02:01:00|7200|240|1|cpu=2|cpu=4,gres/gpu:a100=1,gres/gpu=1,mem=1.50G,node=1
11.batch||bio|||COMPLETED|2024-03-15T00:01:00|2024-03-15T00:01:00|2024-03-15T00:01:00|2024-03-15T02:01:00|7200||1||cpu=4,gres/gpu=1,node=1
12_1|bob||gpu|normal|RUNNING|2024-03-15T01:00:00|2024-03-15T01:00:00|2024-03-15T01:00:00|Unknown|3600|UNLIMITED|2|cpu=8|cpu=8,gres/gpu=8,gres/gpumem=80G,node=2
12_[2-9%2]|bob||gpu|normal|PENDING|2024-03-15T01:00:00|Unknown|Unknown|Unknown|0|60|2|cpu=8,gres/gpu=8|
""",
    "sacct-json": json.dumps(
        {"jobs": [_sacct_job(1, DAY + 60, 7200, 1), _sacct_job(2, DAY, 3600, 8), _sacct_job(3, 0, 0, 8)]}, indent=1
    ),
    "supercloud": f"""id_job,id_user,partition,state,timelimit,time_submit,time_start,time_end,tres_alloc,tres_req
71.0,9.0,normal,3,4294967295,{DAY},{DAY + 60},{DAY + 7260},"1=4,2=1024,4=1,5=4,1002=1","1=4"
71.0,9.0,normal,3,90,{DAY + 5},{DAY + 5},{DAY + 3605},"1=8,4=2,1001=8","1=8"
72.0,9.0,normal,4,90,{DAY + 5},0,{DAY + 9},,"1=8"
""",
    "helios": """job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue
1,ann,vcA,1,4,1,COMPLETED,2024-03-15 00:00:00,2024-03-15 00:01:00,2024-03-15 02:01:00,7200,60
2,bob,vcB,8,8,2,FAILED,2024-03-16 01:00:00,2024-03-16 01:00:00,2024-03-16 02:00:00,3600,0
3,bob,vcB,8,8,1,CANCELLED,2024-03-16 01:00:00,,2024-03-16 01:00:09,,9
""",
    "acme": """job_id,user,node_num,gpu_num,cpu_num,mem_per_pod_GB,type,state,submit_time,start_time,end_time,duration,queue,gpu_time
a,ann,1,1,4,2,Eval,FAILED,2024-03-15 08:00:00+08:00,2024-03-15 08:01:00+08:00,2024-03-15 10:01:00+08:00,7260,60.0,7260.0
b,bob,2,8,8,2,Pretrain,COMPLETED,2024-03-15 01:00:00+00:00,2024-03-15 01:00:00+00:00,2024-03-15 02:00:00+00:00,3600,0.0,28800.0
""",
    "philly": """timestamp,duration,num_gpus,gpu_time,cluster
2024-03-15 01:00:00,1800.0,16,28800.0,1e5
2024-03-15 00:00:00,7200.0,1,7200.0,ab12
""",
    "philly log": json.dumps(
        [
            _philly_job("a", _attempt("00:01", "01:01", 8), _attempt(None, "01:30", 2), _attempt("02:00", "03:00", 1)),
            _philly_job("b", _attempt("01:00", "02:00", 3, 2, 3), _attempt("02:30", None, 8) | {"end_time": "None"}),
            _philly_job("c"),
        ],
        indent=1,
    ),
    "alibaba-2023": """name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time
p0,1500,1024,1,500,T4|A10|T4,LS,Running,0,14460,60
p1,8000,2048,8,1000,,BE,Failed,100,3700,100
p2,8000,2048,0,0,,BE,Pending,200,300,
""",
    "alibaba-2025": """instance_sn,role,app_name,cpu_request,cpu_limit,gpu_request,rdma_request,memory_request,disk_request,creation_time,scheduled_time,deletion_time
i0,HN,app_0,12,12,1,25,120.0,1.5,,,21600.0
i1,HN,app_1,8,8,1,1,40.0,1.0,7000.0,7200.0,
i2,CN,app_1,8,8,0,1,40.0,1.0,9000.0,9000.0,9000.0
""",
    "alibaba-2026": """job_name,organization,gpu_model,cpu_request,gpu_request,worker_num,submit_time,duration,job_type
1,13,A10,20,0.5,1,0,14400,HP
2,57,A100,15,2,4,60,3600,Spot
""",
    "prometheus": answer(*pod_series("a", DAY + 60, DAY + 7260, 1), *pod_series("b", DAY, DAY + 3600, 8)),
}
SWF = """; Computer: made up
; MaxNodes: 4
; MaxProcs: 16
;
1    0 60 7200  1 -1 -1  2 9000 -1 1 7 1 -1  3 -1 -1 -1
2  100 -1 3600 -1 -1 -1  8   -1 -1 0 8 1 -1 -1 -1 -1 -1 42
3  200  5   -1 -1 -1 -1  8  600 -1 5 8 1 -1 -1 -1 -1 -1
4  300  0   10  4 -1 -1  4  600 -1 2 8 1 -1 -1 -1 -1 -1
5  400  0  0.0  4 -1 -1  4  600 -1 1 8 1 -1 -1 -1 -1 -1
6  500  0   10 -1 -1 -1 -1  600 -1 1 8 1 -1 -1 -1 -1 -1
"""
PAI = {
    "pai_job_table": "j1,i1,ann,Terminated,100.0,7400.0\nj2,i2,bob,Running,200.0,\nj3,i3,bob,Waiting,300.0,\n",
    "pai_task_table": (
        "j1,ps,1.0,Terminated,160.0,7000.0,600.0,29.296875,,\n"
        "j1,worker,2.0,Terminated,170.0,7360.0,400.0,2.0,50.0,T4\n"
        "j2,worker,1.0,Running,3760.0,,100.0,1.0,800.0,V100\n"
        "j3,worker,1.0,Waiting,,,100.0,1.0,100.0,\n"
        "j9,worker,1.0,Failed,5.0,6.0,100.0,1.0,100.0,MISC\n"
    ),
    "pai_machine_spec": "m1,CPU,96,512,0\nm2,V100,96,512,8\n",
}
